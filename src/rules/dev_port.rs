use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;

pub static RULE: Rule = Rule {
    id: "dev-port",
    level: Level::Warn,
    finds: "a dev server's port held by something else",
    example: "```text\nnpm run dev    # while yesterday's server still holds port 3000\n```",
    page: "\
When its port is taken, `npm run dev` quietly moves to another, and the agent goes on testing the old server. So \
before a command in `dev-ports.triggers` runs, Banister frees `dev-ports.ports`: it asks the holder to end, and after \
two seconds kills it. With `stop: project` it stops only your own processes whose working folder is in this project, \
and names any other holder. `any` stops every holder and `none` only names them. The rule never blocks the command.

A command that names a port, itself or in its `package.json` script, frees only that one. A command for another \
project stops nothing, and with `stop: project` one for a package leaves the other packages' servers alone. While the \
person has yet to confirm the command, the holders are only named: when Banister asks, and when Claude Code will, because \
neither its mode nor a rule such as `Bash(npm run dev *)` allows the command. Banister cannot foresee other clients' prompts.

Stop the named process yourself, or give the server another port.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Port(holder) = subject else {
        return;
    };
    let who = format!("`{}` (process {})", holder.name, holder.id);
    let draft = if holder.was_stopped {
        Draft::new(
            format!("stopped {who} to free port {}", holder.port),
            "`dev-ports.stop` decides what may be stopped.",
        )
    } else {
        Draft::new(
            format!("port {} is held by {who}", holder.port),
            "The new server may use another port. Stop that process yourself if it is stale.",
        )
    };
    sink.push(draft.at_most(Level::Warn));
}
