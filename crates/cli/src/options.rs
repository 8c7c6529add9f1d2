//! The options that several commands share. The settings' flags are made from their table.

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Arg, ArgAction, ArgMatches, Command};
use clearway::files::parse_yaw;
use clearway::{Config, Nav2Params, Nav2Report, Point, Settings, SpeedFilter, Target};

use crate::output::note;

/// The robot and the settings.
#[derive(clap::Args)]
#[command(next_help_heading = "Robot and settings")]
pub struct ConfigArgs {
    /// The radius of a round robot. A MovingAI map's robot is a point unless one is given
    #[arg(long, value_name = "R", allow_hyphen_values = true, conflicts_with = "footprint")]
    radius: Option<String>,
    /// The outline of a robot of any shape, with x forwards: '[[x,y],[x,y],...]'
    #[arg(long, value_name = "CORNERS")]
    footprint: Option<String>,
    /// How the robot moves: differential (along its heading) or omni (sideways too) [default: differential]
    #[arg(long, value_name = "NAME")]
    drive: Option<String>,
    /// A Nav2 keepout mask, whose zones no part of the robot enters. Repeat it for more, or give
    /// `none` to leave out the keepout filter of Nav2's parameters
    #[arg(long, value_name = "MASK.yaml")]
    keepout: Vec<String>,
    /// Take the robot, its limits and preferences from a Nav2 parameter file
    #[arg(long, value_name = "FILE")]
    nav2_params: Option<PathBuf>,
    /// A clearway settings file. It wins over --nav2-params, and flags win over it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    flags: SettingFlags,
}

/// What the options come to.
pub struct Resolved {
    pub config: Config,
    /// Empty without `--nav2-params`.
    pub nav2: Nav2Report,
    /// The files that they name, directly or not, which no output may replace.
    pub files: Vec<PathBuf>,
}

impl ConfigArgs {
    /// The defaults, overridden by Nav2's file, then clearway's, then the flags.
    pub fn resolve(&self) -> Result<Resolved> {
        let resolved = self.resolve_with(None)?;
        if let Some(path) = &self.nav2_params {
            note(format_args!(
                "From {}:\n{}",
                path.display(),
                resolved.nav2.to_string().trim_end()
            ));
        }
        Ok(resolved)
    }

    /// As [`resolve`](Self::resolve) but silently, with one more settings file under the flags.
    pub fn resolve_with(&self, settings_file: Option<&Path>) -> Result<Resolved> {
        let mut config = Config::default();
        let mut files: Vec<PathBuf> = self.config.iter().cloned().collect();
        files.extend(settings_file.map(Path::to_owned));
        files.iter().try_for_each(|path| config.apply_file(path))?;
        let robot =
            [("radius", &self.radius), ("footprint", &self.footprint), ("drive", &self.drive)];
        let robot = robot.into_iter().filter_map(|(name, text)| Some((name, text.clone()?)));
        for (name, text) in robot.chain(self.flags.0.iter().cloned()) {
            config.set_text(name, &text).with_context(|| format!("--{}", flag_name(name)))?;
        }
        if !self.keepout.is_empty() {
            config.set("keepout", self.keepout.as_slice().into())?;
        }
        let mut nav2 = Nav2Report::default();
        if let Some(path) = &self.nav2_params {
            let params = Nav2Params::open(path)?;
            nav2 = config.apply_nav2(&params).with_context(|| path.display().to_string())?;
            files.push(path.clone());
        }
        files.extend(config.keepouts().iter().flatten().cloned());
        if let Some(SpeedFilter::Mask { path, .. }) = &nav2.speed_filter {
            files.push(path.clone());
        }
        Ok(Resolved { config, nav2, files })
    }

    /// A setting's value as typed, if it was given as a flag.
    pub fn flag(&self, setting: &str) -> Option<&str> {
        self.flags.0.iter().find(|(name, _)| *name == setting).map(|(_, text)| text.as_str())
    }
}

/// The settings that were given as flags, with their values as typed.
struct SettingFlags(Vec<(&'static str, String)>);

fn flag_name(setting: &str) -> String {
    setting.replace('_', "-")
}

/// The help of a switch's `--no-` flag.
fn negated_help(setting: &str, doc: &str) -> String {
    match setting {
        "smooth" => "Return only the search's corners, without smoothing".to_owned(),
        "reverse" => {
            "Never drive backwards. --reverse allows it where a file forbids it".to_owned()
        }
        _ => format!("Do not {}", doc.split('.').next().unwrap_or(doc).to_lowercase()),
    }
}

impl clap::Args for SettingFlags {
    fn augment_args(command: Command) -> Command {
        let defaults = Config::default().values();
        Settings::TABLE.iter().fold(command, |command, info| {
            let (flag, doc) = (flag_name(info.name), info.doc.concat().trim().to_owned());
            let arg = Arg::new(info.name).long(&flag);
            let default = &defaults[info.name];
            if let Some(on) = default.as_bool() {
                let negated = format!("no-{flag}");
                let off = Arg::new(&negated).long(&negated).overrides_with(info.name).hide(!on);
                let off = off.help(negated_help(info.name, &doc)).action(ArgAction::SetTrue);
                return command.arg(arg.help(doc).hide(on).action(ArgAction::SetTrue)).arg(off);
            }
            let help = match default.to_string().trim_matches('"') {
                "null" => doc,
                default => format!("{doc} [default: {default}]"),
            };
            let value = if default.is_string() { "NAME" } else { "N" };
            command.arg(arg.help(help).value_name(value).allow_negative_numbers(true))
        })
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for SettingFlags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let given = Settings::TABLE.iter().filter_map(|info| {
            let text = if info.kind == "bool" {
                let on = matches.get_flag(info.name);
                (on || matches.get_flag(&format!("no-{}", flag_name(info.name))))
                    .then(|| on.to_string())
            } else {
                matches.get_one::<String>(info.name).cloned()
            };
            Some((info.name, text?))
        });
        Ok(Self(given.collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}

#[derive(clap::Args)]
pub struct Threads {
    /// How many threads to use, for preparation too [default: one for each core]
    #[arg(long, value_name = "N", value_parser = parse_threads, help_heading = None::<&str>)]
    threads: Option<NonZeroU16>,
}

fn parse_threads(text: &str) -> Result<NonZeroU16, &'static str> {
    let count = text.parse::<NonZeroU16>().ok();
    count.filter(|count| count.get() <= 1024).ok_or("give a whole number from 1 to 1024")
}

impl Threads {
    /// Starts rayon's global pool, with the calling thread as one of its own.
    pub fn start(&self) -> Result<()> {
        start_threads(self.threads.map_or(0, |count| count.get().into()))
    }
}

/// As [`Threads::start`]. A count of 0 means one for each core.
pub fn start_threads(count: usize) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(count).use_current_thread();
    pool.build_global().context("the threads could not be started; ask for fewer with --threads")
}

/// `X,Y` or `X,Y,YAW`, with or without brackets.
pub fn parse_target(text: &str) -> Result<Target, String> {
    const WANTED: &str = "give X,Y or X,Y,YAW as finite numbers, such as -2.25,3,1.57 or 2,3,90deg";
    let inner = text.trim().trim_start_matches(['(', '[']).trim_end_matches([')', ']']);
    let parts: Vec<&str> = inner.split(if inner.contains(',') { ',' } else { ' ' }).collect();
    let (x, y, yaw) = match parts[..] {
        [x, y] => (x, y, None),
        [x, y, yaw] => (x, y, Some(yaw)),
        _ => return Err(WANTED.to_owned()),
    };
    let number = |part: &str| {
        part.trim().parse().ok().filter(|number: &f64| number.is_finite()).ok_or(WANTED)
    };
    Ok(Target {
        position: Point::new(number(x)?, number(y)?),
        yaw: yaw.map(parse_yaw).transpose()?,
    })
}

/// A map, and a path on it.
#[derive(clap::Args)]
pub struct PathArgs {
    /// A ROS map's YAML file, or a MovingAI .map
    pub map: PathBuf,
    /// A result in JSON, or a CSV file with the columns x, y and optionally yaw
    path: PathBuf,
    /// Which result to take from a batch's file
    #[arg(long, allow_hyphen_values = true)]
    pub id: Option<String>,
}

impl PathArgs {
    pub fn read(&self) -> Result<Vec<Target>> {
        Ok(clearway::files::read_path(&self.path, self.id.as_deref())?)
    }

    pub fn files(&self) -> [&PathBuf; 2] {
        [&self.map, &self.path]
    }
}
