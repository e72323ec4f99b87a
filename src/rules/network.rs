use super::{Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;
use crate::shell::programs::Deed;

pub static RULE: Rule = Rule {
    id: "network",
    level: Level::Ask,
    finds: "reaching a host beyond this machine",
    example: "```sh\ncurl -d @notes.txt https://example.com\n```",
    page: "\
A request can carry the project's data away, and its answer can carry instructions in. `curl \
https://example.com`, wget, ssh, scp and nc are asked about; `localhost` and other loopback addresses pass.

Use the agent's own fetch tool, which has permissions by domain, or let the person confirm the host. Hosts in \
`network.allow` pass, unless a proxy or a tunnel could lead elsewhere.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    sink.report_deed(
        subject,
        Deed::Network,
        "Data can leave the machine that way. Use the agent's own fetch tool, or have the person confirm the host.",
    );
}
