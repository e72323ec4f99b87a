use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use crate::app::cli::Cli;
use crate::app::report;
use crate::base::text;
use crate::rules::Status;

pub fn run(shell: Shell) -> Result<Status> {
    // Written to memory first, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "banister", &mut script);
    report::say(&text::decode(&script))?;
    Ok(Status::Passed)
}
