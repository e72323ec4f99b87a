use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;

pub static RULE: Rule = Rule {
    id: "unparsed-command",
    level: Level::Ask,
    finds: "a command that could not be understood",
    example: r#"```sh
eval "$(cat notes.txt)"
```"#,
    page: "\
A command that Banister cannot follow could do anything, so it is never taken for harmless. The causes are a \
syntax error, a program or script that is only known when it runs (`$CMD`, `eval \"$(cat script)\"`), and the \
limits on size and nesting. With the rule off, such a command is still shown and never approved.

Write the command out plainly, or split it into several.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    if let Subject::Unparsed(cause) = subject {
        let help = "It could do anything. Write it out plainly, or split it into simpler commands.";
        sink.push(Draft::new(
            format!("the command could not be checked, because {cause}"),
            help,
        ));
    }
}
