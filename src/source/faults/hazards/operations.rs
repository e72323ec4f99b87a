//! The calls of standard and common libraries that delete, start a process or send a request.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::imports::Imports;
use crate::base::paths;
use crate::source::tree::{Node, Part, Syntax};

/// Calls that are hazards whatever they are called on.
#[rustfmt::skip]
const HAZARDOUS_CALLS: &[&str] = &[
    "rmtree", "removedirs", "rmdir", "rmdirSync", "rm", "rmSync", "rimraf", "rimrafSync", "rm_r", "rm_rf", "rm_f", "unlink", "unlinkSync",
    "emptyDir", "emptyDirSync", "removeSync", "remove_dir", "remove_dir_all", "remove_file", "RemoveAll", "deleteRecursively",
    "deleteIfExists", "deleteDirectory", "delete_all", "destroy_all", "deleteMany", "delete_many", "drop_table", "drop_all",
    "Popen", "popen", "system", "spawn", "spawnSync", "execSync", "execFile", "execFileSync", "execa", "execv", "execvp", "shell_exec",
    "proc_open", "passthru", "ProcessBuilder", "ProcessStartInfo", "kill", "killpg", "Kill",
    "fetch", "urlopen", "urlretrieve", "XMLHttpRequest", "WebSocket", "curl_exec", "sendmail", "openConnection",
    "SendAsync", "PostAsync", "PutAsync", "DeleteAsync", "GetAsync",
];
/// A regular expression has an `exec` too, so only a call without a receiver counts.
const HAZARDOUS_FUNCTIONS: &[&str] = &["exec", "got", "ky"];

/// Here `fetch` reads a hash, a cache or a row, unless the project declares one that does more.
const FETCHES_LOCALLY: &[&str] = &["rb", "php"];

/// Calls on one module or class.
struct Module {
    name: &'static str,
    /// Empty means all.
    calls: &'static [&'static str],
}

const HTTP_VERBS: &[&str] = &[
    "request",
    "get",
    "post",
    "put",
    "patch",
    "delete",
    "Get",
    "Post",
    "PostForm",
    "NewRequest",
    "NewRequestWithContext",
    "Do",
];

#[rustfmt::skip]
const HAZARDOUS_MODULES: &[Module] = &[
    Module { name: "os", calls: &["remove", "Remove", "truncate", "Truncate", "StartProcess"] },
    Module { name: "fs", calls: &["remove", "truncate"] },
    Module { name: "File", calls: &["delete", "Delete"] },
    Module { name: "Files", calls: &["delete"] },
    Module { name: "Directory", calls: &["Delete"] },
    Module { name: "FileUtils", calls: &["remove", "remove_entry", "forceDelete", "cleanDirectory"] },
    Module { name: "subprocess", calls: &[] },
    Module { name: "child_process", calls: &[] },
    Module { name: "cp", calls: &["exec", "fork"] },
    Module { name: "exec", calls: &["Command", "CommandContext"] },
    Module { name: "process", calls: &["Command"] },
    Module { name: "Command", calls: &["new"] },
    Module { name: "Process", calls: &["Start"] },
    Module { name: "Runtime", calls: &["exec"] },
    Module { name: "Open3", calls: &[] },
    Module { name: "requests", calls: HTTP_VERBS },
    Module { name: "httpx", calls: HTTP_VERBS },
    Module { name: "axios", calls: HTTP_VERBS },
    Module { name: "http", calls: HTTP_VERBS },
    Module { name: "https", calls: HTTP_VERBS },
    Module { name: "HTTP", calls: &[] },
    Module { name: "Faraday", calls: &[] },
    Module { name: "reqwest", calls: &[] },
    Module { name: "ureq", calls: &[] },
    Module { name: "smtplib", calls: &[] },
    Module { name: "socket", calls: &["connect", "create_connection"] },
    Module { name: "net", calls: &["connect", "Dial"] },
    Module { name: "TcpStream", calls: &["connect"] },
];
/// These only share a hazard's name.
#[rustfmt::skip]
const HARMLESS_MODULES: &[Module] = &[
    Module { name: "thread", calls: &["spawn"] },
    Module { name: "tokio", calls: &["spawn"] },
    Module { name: "task", calls: &["spawn"] },
    Module { name: "rayon", calls: &["spawn"] },
    Module { name: "gevent", calls: &["spawn"] },
    Module { name: "platform", calls: &["system"] },
];
const DESTRUCTIVE_SQL: &[&str] = &[
    "DELETE FROM",
    "DROP TABLE",
    "DROP DATABASE",
    "TRUNCATE TABLE",
];

/// Whether the text spells an operation or its module in a usual way.
pub fn may_be_in(text: &str) -> bool {
    static WORDS: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        let calls = (HAZARDOUS_CALLS.iter().chain(HAZARDOUS_FUNCTIONS))
            .flat_map(|call| ["(", " as "].map(|next| format!("{call}{next}")));
        let modules = HAZARDOUS_MODULES.iter().flat_map(|module| {
            [".", "::", " import ", " as ", "\"", "'"].map(|next| format!("{}{next}", module.name))
        });
        let sql = DESTRUCTIVE_SQL
            .iter()
            .map(|&statement| statement.to_owned());
        AhoCorasick::new(calls.chain(modules).chain(sql)).ok()
    });
    WORDS.as_ref().is_none_or(|words| words.is_match(text))
}

/// Whether the call is a hazard, or is handed one as in `map(os.remove, paths)`.
pub fn is_hazard(call: &Node, path: &str, imports: &Imports) -> bool {
    let has_sql = |argument: &Node| {
        argument.string_value().is_some_and(|text| {
            DESTRUCTIVE_SQL
                .iter()
                .any(|statement| text.to_uppercase().contains(statement))
        })
    };
    let is_operation = |argument: &Node| {
        let chain = imports.in_full(argument.chain());
        let lists_it = |module: &Module| !module.calls.is_empty() && module.has(&chain);
        argument.is(Syntax::Member) && HAZARDOUS_MODULES.iter().any(lists_it)
    };
    let chain = imports.in_full(call.chain());
    let Some(name) = chain.last() else {
        return false;
    };
    let is_bare = call
        .child(Part::Callee)
        .is_some_and(|callee| callee.is(Syntax::Identifier));
    let is_namesake = HARMLESS_MODULES.iter().any(|module| module.has(&chain))
        || *name == "fetch" && FETCHES_LOCALLY.contains(&paths::extension(path));
    HAZARDOUS_CALLS.contains(name) && !is_namesake
        || is_bare && HAZARDOUS_FUNCTIONS.contains(name)
        || HAZARDOUS_MODULES.iter().any(|module| module.has(&chain))
        || call.arguments().any(|it| has_sql(it) || is_operation(it))
}

impl Module {
    fn has(&self, chain: &[&str]) -> bool {
        let receivers = &chain[..chain.len().saturating_sub(1)];
        receivers.contains(&self.name)
            && (self.calls.is_empty() || chain.iter().any(|link| self.calls.contains(link)))
    }
}
