//! `clearway settings`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::options::{ConfigArgs, Resolved};
use crate::output::{check_format, check_outputs, save_or_print};

#[derive(clap::Args)]
pub struct Args {
    /// Save them instead of printing them
    #[arg(long, value_name = "FILE.toml")]
    out: Option<PathBuf>,
    #[command(flatten)]
    config: ConfigArgs,
}

impl Args {
    pub fn run(self) -> Result<ExitCode> {
        let Resolved { config, files, .. } = self.config.resolve()?;
        check_outputs(&self.out, &files)?;
        check_format(self.out.as_deref(), &["toml"])?;
        save_or_print(self.out.as_deref(), &config.to_toml())?;
        Ok(ExitCode::SUCCESS)
    }
}
