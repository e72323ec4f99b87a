use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::base::{paths, text};
use crate::rules::subject::Subject;
use crate::secrets::{Credential, masks_in};
use crate::shell::programs::Effect;
use crate::shell::workspace::{Access, Workspace};
use crate::shell::{Step, Value, mcp};

pub static RULE: Rule = Rule {
    id: "secret-output",
    level: Level::Deny,
    finds: "a credential in a tool's output, which is then masked",
    example: "```text\ndocker logs api    # prints the database's password\n```",
    page: "\
A failing test or a verbose log can print a credential, and no look at the command foresees that. So after a tool \
runs, Banister [masks](secrets.md#masking) the credentials in its output before the model reads it. A mask names what \
it hides: `[hidden by Banister: DB_PASSWORD, a credential (secret-output)]`. Where the client cannot replace the \
output, and at `warn`, the person is told which credential to rotate.

A write that would put a mask into a file is refused, since the real value would be lost. Edit the lines around the \
value instead, or copy the file with `cp`. A document that holds no credential may quote a mask.

For a value that is not secret, add its fingerprint to `secrets.ignore`.",
    check,
};

const DOCUMENTS: &[&str] = &["md", "mdx", "rst", "adoc", "txt"];
const KEEP_THE_VALUE: &str = "The mask only stands for a credential, which would be lost. Edit around the value and leave it as it is, or read it from a variable.";

fn check(subject: &Subject, sink: &mut Sink) {
    match subject {
        Subject::Output {
            credentials,
            path,
            is_masked,
        } => {
            for credential in *credentials {
                let draft = describe(credential, *is_masked);
                sink.push(path.iter().fold(draft, |draft, path| draft.path(path)));
            }
        }
        Subject::Access(access, workspace) if writes_mask(access, workspace) => {
            let what = format!("this writes a mask into `{}`", access.shown);
            sink.push(Draft::new(what, KEEP_THE_VALUE));
        }
        Subject::Invocation(step) if is_handed_mask(step) => {
            sink.push(Draft::new(
                "this gives a program a mask in place of a value",
                KEEP_THE_VALUE,
            ));
        }
        _ => {}
    }
}

fn describe(credential: &Credential, is_masked: bool) -> Draft {
    let (fate, advice) = if is_masked {
        ("was masked in a tool's output", "The model did not see it.")
    } else {
        (
            "reached the model in a tool's output",
            "Rotate it: the model's provider may keep the conversation.",
        )
    };
    let fingerprint = &credential.fingerprint;
    Draft::new(
        format!("{credential} {fate}"),
        format!("{advice} If it is not a secret, add `{fingerprint}` to `secrets.ignore`."),
    )
}

fn writes_mask(access: &Access, workspace: &Workspace) -> bool {
    let Some(written) = access.content.as_ref().filter(|it| has_mask(it)) else {
        return false;
    };
    let Some(path) = access.path() else {
        return true;
    };
    let name = workspace.name_of(path);
    let present = path.is_file().then(|| text::read(path).ok());
    let present = present.flatten().unwrap_or_default();
    let holds_credential = || {
        let matches = workspace.settings.secrets.scanner().scan(&present, "");
        let known = workspace.known_values(&workspace.env_files());
        matches.iter().any(|found| found.sure)
            || known.iter().any(|value| present.contains(&value.text))
    };
    let only_quotes = DOCUMENTS.contains(&paths::extension(&name))
        || masks_in(written).all(|mask| present.contains(mask));
    !access.is_stream() && (!only_quotes || holds_credential())
}

/// What `sed -i` or a script writes cannot be seen, so it is enough that the mask is in its input.
fn is_handed_mask(step: &Step) -> bool {
    let Some(call) = step.call.as_ref().filter(|_| !step.only_reads) else {
        return false;
    };
    let shows_its_text = |effect: &Effect| match effect {
        Effect::File(access) => access.content.as_ref().is_some_and(has_mask),
        Effect::Commit { .. } => true,
        _ => false,
    };
    let is_message = matches!(&*call.program, "gh" | "glab")
        && call
            .args
            .first()
            .is_some_and(|noun| matches!(noun.as_str(), "pr" | "mr" | "issue"));
    call.args.iter().chain(&call.stdin).any(has_mask)
        && !is_message
        && !mcp::is_tool_call(call)
        && !step.effects.iter().any(shows_its_text)
}

fn has_mask(value: &Value) -> bool {
    masks_in(value).next().is_some()
}
