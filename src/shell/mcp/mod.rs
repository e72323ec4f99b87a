//! Tools that Banister has no list of, such as those of MCP servers, turned into the effects that commands have.
//!
//! The person chooses a server's name, and its hints do not reach a hook. So a tool is recognised by the
//! end of its name together with its arguments.

mod command;
mod files;
mod forge;
mod name;
mod request;
mod services;

use std::path::Path;

pub use name::{is_tool_call, names_tool};

use crate::shell::analysis::{Analysis, Step};
use crate::shell::workspace::Workspace;
use request::Request;

pub fn analyse(
    tool: &str,
    input: &serde_json::Value,
    cwd: &Path,
    workspace: &Workspace,
) -> Analysis {
    let mut request = Request::new(tool, input, cwd, workspace);
    let mut analysis = command::analyse(&request);
    if !request.is_rehearsal() {
        services::run_statements(&mut request);
        let is_understood =
            forge::model(&mut request) || files::model(&mut request) || !analysis.steps.is_empty();
        if !is_understood {
            services::model(&mut request);
        }
    }
    analysis.steps.push(Step {
        call: Some(request.as_call()),
        effects: request.effects,
        only_reads: false,
        origin: None,
    });
    analysis
}
