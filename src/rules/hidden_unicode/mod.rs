mod characters;

use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::base::paths;
use crate::rules::subject::Subject;
use crate::source::{self, Role};
use characters::{CharacterKind, Medium};

pub static RULE: Rule = Rule {
    id: "hidden-unicode",
    level: Level::Deny,
    finds: "invisible characters that hide text or reorder code",
    example: r#"```text
if role != "user<U+202E>": ...    # an editor shows the rest of the line reversed
```"#,
    page: "\
A compiler or an agent reads characters that a reviewer cannot see. On added lines, the rule reports text \
spelled in tag characters, variation selectors or zero-width characters, and bidirectional overrides. In \
code, settings and agent instructions such as `AGENTS.md`, it also reports a single zero-width character \
and any control that reorders the line.

Emoji, flags, the joiners and marks of scripts such as Persian and Hindi, right-to-left prose and a \
leading byte order mark pass. A character that is quoted alone, a zero-width character in a test or in \
generated code, and anything but spelled text in a test's fixture only warn.

Delete the character, or write it as an escape such as `\\u200b`. If it must stay, put `banister:allow` \
on its line, which lowers the finding to `ask` for the change that adds it.",
    check,
};

const HELP: &str = "A reviewer cannot see what a compiler or an agent reads here. Delete it, or write it as an escape \
                    sequence if it is needed.";
/// Nobody reads a generated line this long, so its order misleads nobody.
const MINIFIED_BYTES: usize = 1000;
const MAX_LINES_PER_FILE: usize = 10;

pub fn screen(text: &str) -> bool {
    !text.is_ascii()
        && text
            .lines()
            .any(|line| !line.is_ascii() && line.chars().any(characters::is_invisible))
}

fn check(subject: &Subject, sink: &mut Sink) {
    let Subject::Lines(screened) = subject else {
        return;
    };
    for file in screened.passing(screen) {
        let (medium, role) = (medium(file.path), Role::of(file.path));
        let is_fixture = role == Role::TestSupport && !source::is_code(file.path);
        let is_bidirectional =
            is_translation(file.path) || file.text.chars().any(characters::is_right_to_left);
        let mut found = Vec::new();
        for (line, number) in file
            .text
            .lines()
            .zip(1..)
            .filter(|(line, _)| !line.is_ascii())
        {
            let is_allowed = line.contains("banister:allow");
            let graded = characters::hidden_in(line, medium, is_bidirectional)
                .into_iter()
                .map(|run| {
                    let is_data = match run.kind {
                        _ if medium == Medium::Instructions => false,
                        CharacterKind::Spelled => is_fixture && run.length == 1,
                        CharacterKind::Reordering => {
                            run.is_quoted
                                || is_fixture
                                || role == Role::Generated && line.len() > MINIFIED_BYTES
                        }
                        CharacterKind::ZeroWidth => {
                            run.is_quoted || role.is_for_testing() || role == Role::Generated
                        }
                    };
                    (if is_data { Level::Warn } else { Level::Deny }, run)
                });
            let gravest = graded.rev().max_by_key(|(level, _)| *level);
            if let Some((level, run)) =
                gravest.filter(|_| !(is_allowed && screened.is_inventory) && file.adds(number))
            {
                found.push((
                    if is_allowed {
                        level.min(Level::Ask)
                    } else {
                        level
                    },
                    number,
                    run,
                ));
            }
        }
        found.sort_by_key(|(level, ..)| std::cmp::Reverse(*level));
        // What the characters spell is left out, since an agent reads the finding too.
        for (level, number, run) in found.into_iter().take(MAX_LINES_PER_FILE) {
            sink.push(
                Draft::new(run.describe(), HELP)
                    .path(file.path)
                    .line(number)
                    .at_most(level),
            );
        }
    }
}

fn medium(path: &str) -> Medium {
    const INSTRUCTIONS: &[&str] = &[
        "agents",
        "agent",
        "claude",
        "gemini",
        "skill",
        "copilot-instructions",
        "llms",
    ];
    const AGENT_FOLDERS: &[&str] = &[
        ".claude",
        ".cursor",
        ".codex",
        ".gemini",
        ".windsurf",
        ".clinerules",
        ".agents",
        ".roo",
        ".kiro",
        "prompts",
        "skills",
        "agents",
    ];
    const PROSE: &[&str] = &[
        "md",
        "mdx",
        "markdown",
        "rst",
        "adoc",
        "txt",
        "tex",
        "html",
        "htm",
        "svg",
        "csv",
        "tsv",
        "srt",
        "vtt",
        "po",
        "pot",
        "xlf",
        "xliff",
        "ftl",
        "arb",
        "strings",
        "xcstrings",
        "resx",
    ];
    let lowered = path.to_lowercase();
    let (name, extension) = (paths::file_name(&lowered), paths::extension(&lowered));
    let within = |names: &[&str]| {
        paths::parent(&lowered)
            .split('/')
            .any(|folder| names.contains(&folder))
    };
    let is_document = matches!(extension, "md" | "txt");
    let is_named = INSTRUCTIONS.contains(&name.split('.').next().unwrap_or(name))
        || [".instructions.md", ".prompt.md", ".agent.md"]
            .iter()
            .any(|ending| name.ends_with(ending));
    if is_document && (is_named || within(AGENT_FOLDERS))
        || matches!(
            extension,
            "mdc" | "cursorrules" | "windsurfrules" | "clinerules"
        )
    {
        Medium::Instructions
    } else if PROSE.contains(&extension)
        && name != "cmakelists.txt"
        && !name.starts_with("requirements")
        || is_translation(path)
            && matches!(
                extension,
                "json" | "yml" | "yaml" | "toml" | "xml" | "properties"
            )
        || matches!(
            name,
            "authors" | "contributors" | "license" | "notice" | "readme" | "changelog" | ".mailmap"
        )
    {
        Medium::Prose
    } else {
        Medium::Code
    }
}

fn is_translation(path: &str) -> bool {
    const TRANSLATIONS: &[&str] = &[
        "locale",
        "locales",
        "i18n",
        "l10n",
        "translations",
        "lang",
        "_locales",
        "res",
    ];
    paths::parent(path)
        .split('/')
        .any(|folder| TRANSLATIONS.contains(&folder.to_lowercase().as_str()))
}
