//! `clearway settings`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use crate::options::ConfigArgs;
use crate::output::{check_outputs, save_or_print};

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
        check_outputs(&self.out, self.config.files())?;
        save_or_print(self.out.as_deref(), &self.config.resolve()?.to_toml())?;
        Ok(ExitCode::SUCCESS)
    }
}
