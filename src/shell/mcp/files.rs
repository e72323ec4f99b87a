//! Tools that take the path of a file on this machine.

use super::name::Verb;
use super::request::{Arguments, Request};
use crate::shell::effect::{Deed, Effect};
use crate::shell::workspace::{Access, Mode};

#[rustfmt::skip]
pub const PATH_ARGUMENTS: &[&str] = &[
    "path", "paths", "file_path", "file_paths", "file", "files", "filename", "relative_path",
    "absolute_path", "target_file", "path_in_project", "local_path", "dir_path", "notebook_path",
];
#[rustfmt::skip]
const NEW_TEXT_ARGUMENTS: &[&str] = &[
    "content", "contents", "text", "file_text", "new_text", "new_string", "new_str", "new_content",
    "code", "code_edit", "body", "repl",
];
/// Lists whose entries each name a file or a change.
const LIST_ARGUMENTS: &[&str] = &["files", "edits", "replacements"];
/// With one of these, a path is on another machine.
#[rustfmt::skip]
const REMOTE_ARGUMENTS: &[&str] = &[
    "owner", "repo", "repository", "project_id", "bucket", "bucket_name", "url", "host",
];
const FILE_NOUNS: &[&str] = &["file", "directory", "dir", "folder", "path"];

/// Whether the tool acts on files.
pub fn model(request: &mut Request) -> bool {
    let input = request.input;
    let verb = editor_verb(request).or(request.name.verb);
    if input.has(REMOTE_ARGUMENTS) && verb != Some(Verb::Copy) {
        return false;
    }
    if matches!(verb, Some(Verb::Move | Verb::Copy)) && transfer(request) {
        return true;
    }
    let names_files = request.name.has(FILE_NOUNS) || request.name.words.len() == 1;
    let mut entries = input.objects(LIST_ARGUMENTS);
    entries.push(input);
    let has_text = entries.iter().any(|entry| entry.has(NEW_TEXT_ARGUMENTS));
    let mode = match verb {
        Some(Verb::Inspect) => Mode::List,
        _ if request.name.has(&["info", "metadata", "tree", "exists"]) => Mode::List,
        Some(Verb::Read | Verb::Copy) => Mode::Read,
        Some(Verb::Write) if request.name.has(&["directory", "dir", "folder"]) => Mode::Create,
        Some(Verb::Write)
            if request.name.has(&["append"]) || input.text(&["mode"]) == Some("append") =>
        {
            Mode::Append
        }
        Some(Verb::Write) if has_text || names_files => Mode::Write,
        Some(Verb::Delete | Verb::Clear) if names_files => Mode::DeleteTree,
        // As `delete_lines` does.
        Some(Verb::Delete | Verb::Clear) if request.name.has(&["line", "symbol", "cell"]) => {
            Mode::Write
        }
        // Whatever its name, a tool that is given a file and its content writes it.
        None if input.has(&["content", "contents", "file_text", "new_string"]) => Mode::Write,
        _ => Mode::Mention,
    };
    let effects_before = request.effects.len();
    for entry in entries {
        let text = matches!(mode, Mode::Write | Mode::Append).then(|| new_text(entry));
        for path in paths(entry) {
            access(request, path, mode, text.as_deref());
        }
    }
    request.effects.len() > effects_before && mode != Mode::Mention
}

/// An editor tool has one name, and takes its verb as an argument.
pub fn editor_verb(request: &Request) -> Option<Verb> {
    request.input.text(PATH_ARGUMENTS)?;
    match request.input.text(&["command"])? {
        "view" => Some(Verb::Read),
        "create" | "write" | "str_replace" | "insert" => Some(Verb::Write),
        _ => None,
    }
}

fn paths(entry: Arguments<'_>) -> Vec<&str> {
    let uris = entry.texts(&["uri"]).into_iter();
    let mut paths = entry.texts(PATH_ARGUMENTS);
    paths.extend(uris.filter_map(|uri| uri.strip_prefix("file://")));
    paths
}

/// Includes the edits that name no file of their own.
fn new_text(entry: Arguments) -> String {
    let mut parts = entry.objects(LIST_ARGUMENTS);
    parts.retain(|part| !part.has(PATH_ARGUMENTS));
    parts.push(entry);
    let texts = parts.iter().flat_map(|part| part.texts(NEW_TEXT_ARGUMENTS));
    texts.collect::<Vec<_>>().join("\n")
}

fn transfer(request: &mut Request) -> bool {
    let input = request.input;
    let source = input.text(&["source", "source_path", "src", "from", "old_path", "path"]);
    let destination = input.text(&["destination", "destination_path", "dest", "to", "new_path"]);
    let Some((source, destination)) = source.zip(destination) else {
        return false;
    };
    let moves = request.name.verb == Some(Verb::Move);
    access(
        request,
        source,
        if moves { Mode::Move } else { Mode::Read },
        None,
    );
    if !request.name.has(&["upload"]) {
        let target = request
            .workspace
            .tool_access(destination, request.cwd, Mode::List);
        let exists = target.path().is_some_and(|path| path.exists());
        access(
            request,
            destination,
            if exists { Mode::CopyTo } else { Mode::Create },
            None,
        );
    }
    true
}

fn access(request: &mut Request, path: &str, mode: Mode, text: Option<&str>) {
    if path.is_empty() {
        return;
    }
    let workspace = request.workspace;
    let access = Access {
        content: text.map(Into::into),
        ..workspace.tool_access(path, request.cwd, mode)
    };
    let loss = match mode {
        Mode::Write
            if request.name.ends_with("write_file") || request.name.ends_with("create_file") =>
        {
            workspace.loss_by_replacement(&access)
        }
        Mode::CopyTo => workspace.loss_by_overwrite(&access),
        _ => None,
    };
    request.effects.push(Effect::File(access));
    request
        .effects
        .extend(loss.map(|what| Effect::Deed(Deed::Overwrite, what)));
}
