//! The program from end to end, on maps that the tests draw.

mod batch;
mod compare;
mod nav2;
mod paths;
mod plan;
mod polygons;
mod settings;
mod simulate;
mod site;
mod stored;
mod tune;

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

/// A folder to run in. It holds `room.yaml`: 10 x 6 m from (-5, -1), with a wall at x = 0 to 0.2
/// that has one door from y = 0 to 1 and one from y = 3 to 4, and a sealed closet about (4.2, 4.2).
struct Folder(tempfile::TempDir);

struct Run {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.map("room", |x, y| {
            let wall =
                (0.0..0.2).contains(&x) && !(0.0..1.0).contains(&y) && !(3.0..4.0).contains(&y);
            wall || (3.3..3.4).contains(&x.min(y))
        });
        folder
    }

    fn map(&self, name: &str, blocked: impl Fn(f64, f64) -> bool) {
        let mut image = b"P5\n200 120\n255\n".to_vec();
        for row in (0..120).rev() {
            let at = |index: i32, origin: f64| origin + (f64::from(index) + 0.5) * 0.05;
            image.extend(
                (0..200).map(|col| if blocked(at(col, -5.0), at(row, -1.0)) { 0 } else { 254 }),
            );
        }
        self.write(&format!("{name}.pgm"), image);
        let keys =
            "resolution: 0.05\norigin: [-5, -1, 0]\noccupied_thresh: 0.65\nfree_thresh: 0.196";
        self.write(&format!("{name}.yaml"), format!("image: {name}.pgm\n{keys}\n"));
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The arguments are separated by spaces.
    fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_clearway"));
        command.current_dir(self.0.path()).args(arguments.split_whitespace());
        command
    }

    fn run(&self, arguments: &str) -> Run {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { code: output.status.code().expect("it was killed"), stdout, stderr }
    }

    #[track_caller]
    fn text(&self, arguments: &str, code: i32) -> String {
        let run = self.run(arguments);
        assert_eq!(run.code, code, "{arguments}\n{}{}", run.stdout, run.stderr);
        run.stdout
    }

    #[track_caller]
    fn json(&self, arguments: &str, code: i32) -> Value {
        serde_json::from_str(&self.text(&format!("{arguments} --format json"), code)).unwrap()
    }

    #[track_caller]
    fn refuses(&self, arguments: &str, cause: &str) {
        let run = self.run(arguments);
        assert_eq!((run.code, run.stdout.as_str()), (2, ""), "{arguments}\n{}", run.stderr);
        assert!(run.stderr.contains(cause), "{arguments}\n{}", run.stderr);
    }
}

fn poses(result: &Value) -> Vec<[f64; 3]> {
    serde_json::from_value(result["path"].clone()).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn info_describes_and_draws() {
    let folder = Folder::new();
    folder.map("block", |x, y| x < -4.0 && y < 1.0);
    let info = folder.json("info block.yaml --plot map.PNG", 0);
    let figures = ["cols", "rows", "min_x", "max_y", "occupied", "free", "unknown"]
        .map(|key| number(&info[key]));
    assert_eq!(figures, [200.0, 120.0, -5.0, 5.0, 800.0, 23_200.0, 0.0]);
    assert!(fs::read(folder.path("map.PNG")).unwrap().starts_with(b"\x89PNG"));
    assert!(folder.text("info block.yaml", 0).contains("x -5.00 to 5.00, y -1.00 to 5.00"));
}
