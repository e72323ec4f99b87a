//! Programs that act on the machine, on stored credentials, or on the guards themselves.

use super::{Model, Options};
use crate::shell::effect::Deed;
use crate::shell::value::{Taint, Value};
use crate::shell::workspace::Mode;

/// Runtimes, shells and desktop programs, of which the person has some running too.
#[rustfmt::skip]
const SHARED_PROCESS_NAMES: &[&str] = &[
    "node", "nodejs", "npm", "npx", "pnpm", "yarn", "bun", "deno", "python", "ruby", "java", "php",
    "perl", "dotnet", "go", "cargo", "sh", "bash", "zsh", "fish", "tmux", "screen", "ssh", "sshd",
    "git", "docker", "dockerd", "postgres", "mysqld", "chrome", "chromium", "firefox", "safari",
    "electron", "code", "cursor", "claude", "codex", "terminal",
];

pub fn model(model: &mut Model) -> bool {
    let (program, args) = (model.program(), model.args());
    let options = Options::parse(args, &[]);
    let on_device = options
        .operands
        .iter()
        .any(|name| name.starts_with("/dev/") || name.known().is_none());
    let (deed, what) = match (program, options.word(0)) {
        _ if options.has(&["--help", "--version"]) => return false,
        ("shutdown", _) if options.has(&["-c"]) => return true,
        ("shutdown" | "reboot" | "halt" | "poweroff" | "killall5", _)
        | ("launchctl" | "loginctl", "reboot" | "poweroff")
        | ("init" | "telinit", "0" | "6")
        | (
            "systemctl",
            "poweroff" | "reboot" | "halt" | "kexec" | "suspend" | "hibernate" | "rescue"
            | "emergency",
        ) => (Deed::SystemDamage, "stops the machine"),
        _ if makes_file_system(program) && on_device => (Deed::SystemDamage, "erases a disk"),
        ("wipefs", _)
            if !options.has(&["-a", "-o", "--all", "--offset"])
                || options.has(&["-n", "--no-act"]) =>
        {
            return true;
        }
        ("fdisk" | "sfdisk" | "gdisk" | "sgdisk" | "parted" | "wipefs" | "blkdiscard", _)
            if on_device && !options.has(&["-l", "-p", "--list"]) && options.word(1) != "print" =>
        {
            (Deed::SystemDamage, "changes a disk's partitions")
        }
        ("lvremove" | "vgremove" | "pvremove", _)
        | ("zfs" | "zpool", "destroy")
        | ("cryptsetup", "luksFormat" | "erase") => (Deed::SystemDamage, "erases a volume"),
        ("diskutil", verb)
            if verb.to_lowercase().contains("erase")
                || matches!(verb, "zeroDisk" | "partitionDisk") =>
        {
            (Deed::SystemDamage, "erases a disk")
        }
        ("kill", _) if kills_everything(args) => (Deed::SystemDamage, "kills every process"),
        ("kill" | "pkill" | "killall" | "taskkill", _) if kills_by_broad_name(model) => (
            Deed::BroadKill,
            "stops every process of that name, the person's own included",
        ),
        ("iptables" | "ip6tables", _) if options.has(&["-F", "--flush"]) => {
            (Deed::SystemDamage, "drops the firewall's rules")
        }
        (
            "visudo" | "passwd" | "chpasswd" | "useradd" | "userdel" | "usermod" | "adduser"
            | "deluser",
            _,
        ) => (Deed::Privilege, "changes the machine's accounts"),
        ("osascript", _)
            if args
                .iter()
                .any(|arg| arg.contains("with administrator privileges")) =>
        {
            (Deed::Privilege, "runs as another user")
        }
        ("bfg", _) => (Deed::HistoryLoss, "rewrites the history"),
        ("crontab", _) if options.has(&["-r"]) => (Deed::DataLoss, "deletes every scheduled job"),
        ("pre-commit" | "prek" | "lefthook" | "husky" | "overcommit", "uninstall") => {
            (Deed::ChangesGuard, "removes the git hooks")
        }
        ("banister", "uninstall" | "trust" | "init" | "update")
            if !options.has(&["--dry-run", "--print"]) =>
        {
            (
                Deed::ChangesGuard,
                "changes how Banister guards this repository",
            )
        }
        ("claude", "plugin") if matches!(options.word(1), "disable" | "uninstall" | "remove") => {
            (Deed::ChangesGuard, "switches a plugin's hooks off")
        }
        ("openssl", verb) => {
            let options = Options::parse(args, &["-in", "-out", "-key", "-inkey"]);
            let shows_key = matches!(
                verb,
                "rsa" | "pkey" | "ec" | "pkcs12" | "pkcs8" | "base64" | "enc"
            ) && !args
                .iter()
                .any(|arg| matches!(arg.as_str(), "-pubout" | "-pubin" | "-check" | "-modulus"));
            model.access_all(options.value(&["-in"]).filter(|_| shows_key), Mode::Read);
            return true;
        }
        // These use a secret file, or check it, without showing it.
        ("ssh-add" | "ssh-keygen" | "ssh-copy-id" | "dotenv-linter" | "shellcheck", _)
        | ("direnv", "allow") => {
            return true;
        }
        _ => return false,
    };
    model.does(deed, what);
    true
}

fn makes_file_system(program: &str) -> bool {
    program.starts_with("mkfs")
        || program.starts_with("newfs")
        || matches!(program, "mke2fs" | "mkswap" | "mkdosfs" | "mkntfs")
}

/// `-1` is every process as a target, but a signal as the first argument.
fn kills_everything(args: &[Value]) -> bool {
    let [signal, .., target] = args else {
        return false;
    };
    matches!(target.as_str(), "-1" | "1") && !matches!(signal.as_str(), "-0" | "-l")
}

/// `pkill node` takes the person's editor and servers along with the agent's own process.
fn kills_by_broad_name(model: &Model) -> bool {
    let (program, args) = (model.program(), model.args());
    if program == "kill" {
        return args.iter().any(|arg| arg.taint == Taint::ProcessesByName);
    }
    // A parent, a group or a session narrows it down, and signal 0 only asks.
    let is_narrowed = |arg: &Value| {
        matches!(
            arg.as_str(),
            "-0" | "-l" | "-P" | "-g" | "-n" | "-F" | "--parent" | "--newest" | "--pidfile"
        )
    };
    let takes_whole_user =
        matches!(args, [.., option, _] if option.text == "-u") && args.len() <= 3;
    !args.iter().any(is_narrowed) && (takes_whole_user || args.iter().any(|arg| is_broad_name(arg)))
}

/// Whether many unrelated processes go by this name.
pub fn is_broad_name(pattern: &str) -> bool {
    pattern.split('|').any(|name| {
        // `[n]ode` keeps grep from finding itself.
        let name = name.replace(['[', ']', '^', '$'], "").to_lowercase();
        let name = name
            .trim_end_matches(".exe")
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
        SHARED_PROCESS_NAMES.contains(&name) || matches!(pattern, "." | ".*")
    })
}
