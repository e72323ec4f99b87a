//! One agent event. Whatever goes wrong, the answer is one that the client understands.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::app::agent::{self, Agent, Answer, Decision, Event, Protocol, Trigger};
use crate::app::guard::{self, Verdict};
use crate::app::masking::Masking;
use crate::app::state::Session;
use crate::app::{report, stop, tool_call};
use crate::base::{documents, paths, text};
use crate::policy::{HookSource, OnError, Policy};
use crate::rules::Status;
use crate::secrets::Redacted;

const MAX_PAYLOAD_BYTES: u64 = 32 << 20;
/// Room that is not used costs nothing, while a growing buffer touches fresh memory at each step.
const USUAL_PAYLOAD_BYTES: usize = 120 << 10;

/// `mistake` is a problem with the hook's own command line, which must not switch the guard off.
pub fn run(agent: Option<&Agent>, source: HookSource, mistake: Option<String>) -> Status {
    // The default handler would print the source position and hints to the agent.
    std::panic::set_hook(Box::new(|_| {}));
    match without_panic(|| respond(agent, source, mistake)).flatten() {
        Ok(()) => Status::Passed,
        // Exit code 2 with a message is the one refusal that every client obeys.
        Err(error) => {
            let _ = complain(&error);
            Status::CouldNotCheck
        }
    }
}

fn without_panic<T>(work: impl FnOnce() -> T) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
        .ok()
        .context("it failed on this event, which is a bug; nothing was checked")
}

fn complain(error: &anyhow::Error) -> Result<()> {
    let mut answer = Answer::default();
    answer.note(&format!("Banister: {error:#}"));
    print_notes(&answer)
}

fn print_notes(answer: &Answer) -> Result<()> {
    report::print_to_stderr(&Redacted::concat([answer.message(), "\n".into()]))
}

fn policy_or_defaults(source: HookSource, cwd: &Path, answer: &mut Answer) -> Policy {
    let mut notes = Vec::new();
    let policy = source.policy_or_defaults(cwd, &mut notes);
    notes.iter().for_each(|note| answer.note(note));
    policy
}

fn respond(agent: Option<&Agent>, source: HookSource, mistake: Option<String>) -> Result<()> {
    let mut answer = Answer::default();
    if let Some(mistake) = mistake {
        answer.note(&mistake);
    }
    let mut input = Vec::with_capacity(USUAL_PAYLOAD_BYTES);
    let (protocol, event) = match read_event(agent, &mut input) {
        Ok(read) => read,
        // Refusing a Stop sends the agent back, only to end with the same input again.
        Err(error) if agent::resembles_stop(&text::decode(&input)) => {
            answer.note(&format!(
                "Banister did not check this turn's work: its input cannot be read: {error:#}"
            ));
            return send(agent::default_protocol(), answer);
        }
        Err(error) => {
            let policy = policy_or_defaults(source, &here(), &mut answer);
            let error =
                error.context("the hook's input cannot be read, so the call was not checked");
            ensure!(
                policy.on_error.0 == OnError::Pass,
                "{error:#}. Set `on-error: pass` to let such calls through"
            );
            return complain(&error);
        }
    };
    drop(input);
    let cwd = paths::real(&event.cwd.clone().map_or_else(here, with_exact_name));
    let root = paths::project_root(&cwd);
    if agent::is_answered_elsewhere(protocol, &event, &root, source) {
        return send(protocol, answer);
    }
    let masking = || Masking::new(&event.session, &root, &cwd, source);
    if let Trigger::Output(output) = event.trigger {
        masking().answer_output(output, &mut answer)?;
    } else if let Trigger::Prompt(prompt) = event.trigger {
        masking().answer_prompt(prompt, &mut answer)?;
    } else if let Trigger::Stop {
        is_repeat,
        background,
    } = &event.trigger
    {
        let turn = stop::Turn {
            session: &event.session,
            root: &root,
            cwd: &cwd,
            source,
            is_repeat: *is_repeat,
            last_message: &event.last_message,
            background,
        };
        // Refusing a Stop for a bug would send the agent back for ever.
        if let Err(error) = without_panic(|| stop::answer(&turn, &mut answer)) {
            answer.note(&format!("Banister: {error}"));
        }
        if let Decision::Block(reason) = &mut answer.decision {
            masking().mask_reason(reason)?;
        }
    } else {
        // A start that cannot be recorded is made up for, and told of, at Stop.
        let session = Session::new(&event.session, &root).ok();
        session
            .iter()
            .for_each(|session| drop(stop::begin(session, &root, &cwd, source)));
        if let Trigger::ToolCall { actions, folder } = &event.trigger
            && !actions.is_empty()
        {
            let policy = policy_or_defaults(source, &cwd, &mut answer);
            let cwd = folder
                .as_ref()
                .map(|folder| paths::real(&cwd.join(folder)))
                .unwrap_or(cwd);
            let verdict = guard::with_room_for(actions, || {
                let caller = tool_call::Caller {
                    protocol,
                    session: session.as_ref(),
                    is_cautious: event.is_client_cautious,
                };
                tool_call::answer(caller, actions, &cwd, root, &policy, &mut answer)
            });
            session
                .filter(|_| matches!(verdict, Verdict::Pass | Verdict::Ask))
                .inspect(Session::forget_failure);
        }
    }
    send(protocol, answer)
}

fn send(protocol: Protocol, answer: Answer) -> Result<()> {
    if !answer.notes.is_empty() && protocol.notes_field.is_none() {
        let _ = print_notes(&answer);
    }
    protocol
        .write(&answer)
        .map_or(Ok(()), |line| report::print_exactly(&line))
}

fn here() -> PathBuf {
    std::env::current_dir().unwrap_or_default()
}

/// JSON cannot spell a name that is not UTF-8, but the folder that the hook was started in has it.
fn with_exact_name(cwd: PathBuf) -> PathBuf {
    if !cwd.to_string_lossy().contains(char::REPLACEMENT_CHARACTER) {
        return cwd;
    }
    let below =
        |folder: &Path| Some(folder.join(cwd.strip_prefix(&*folder.to_string_lossy()).ok()?));
    here().ancestors().find_map(below).unwrap_or(cwd)
}

fn read_event(agent: Option<&Agent>, bytes: &mut Vec<u8>) -> Result<(Protocol, Event)> {
    std::io::stdin()
        .take(MAX_PAYLOAD_BYTES + 1)
        .read_to_end(bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_PAYLOAD_BYTES,
        "it is larger than the limit of {} MiB",
        MAX_PAYLOAD_BYTES >> 20
    );
    let json = text::decode(bytes);
    documents::limit_event(&json)?;
    let payload = documents::event(&json).context("it is not JSON")?;
    let protocol = agent::protocol_of(&payload, agent);
    Ok((protocol, protocol.read(&payload)?))
}
