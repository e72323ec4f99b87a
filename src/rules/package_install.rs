use super::{Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;
use crate::shell::programs::Deed;

pub static RULE: Rule = Rule {
    id: "package-install",
    level: Level::Ask,
    finds: "installing, updating or removing packages",
    example: "```sh\nnpm install left-pad\n```",
    page: "\
A package runs its author's code on this machine, and a mistyped or invented name may belong to an attacker. The \
rule knows npm, pnpm, yarn, bun, corepack, pip, uv, poetry, conda, cargo, go, gem, composer, brew, apt and their \
kin, wherever the verb stands: `pnpm -C web add zod`. `npx -y`, `pnpm dlx` and `uvx` count if the project \
does not have the package. Listing, help and dry runs pass.

Use what the project already has, or let the person confirm the package. With \
`packages.locked-installs: pass`, an install such as `npm ci` or `uv sync` passes while its manifests and its lock \
file are committed and unchanged.",
    check,
};

fn check(subject: &Subject, sink: &mut Sink) {
    sink.report_deed(
        subject,
        Deed::Install,
        "A package runs its author's code. Use what is already installed, or have the person confirm it.",
    );
}
