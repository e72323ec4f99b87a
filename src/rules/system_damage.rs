use super::{Draft, Rule, Sink};
use crate::base::finding::Level;
use crate::rules::subject::Subject;
use crate::shell::programs::Deed;

pub static RULE: Rule = Rule {
    id: "system-damage",
    level: Level::Deny,
    finds: "erasing disks, stopping the machine or changing its system files",
    example: "```sh\ndd if=image.iso of=/dev/sda\n```",
    page: "\
`mkfs`, `dd of=/dev/sda`, `shutdown`, `chmod -R` on `/` or the home folder, and a fork bomb harm the machine, \
not only the project. Writing under `/etc` or `/usr` is asked about, and so is killing by a name that many \
processes share, as in `pkill node`.

Work on an image file inside the project, or let the person run the command.",
    check,
};

#[rustfmt::skip]
const SYSTEM_PATHS: &[&str] = &[
    "/etc/", "/private/etc/", "/usr/", "/bin/", "/sbin/", "/lib/", "/sys/", "/proc/sys/",
    "/System/",
];

fn check(subject: &Subject, sink: &mut Sink) {
    const HELP: &str = "That harms the machine itself. Work on a file inside the project, or ask the person to run it.";
    sink.report_deed(subject, Deed::SystemDamage, HELP);
    if let Subject::Deed(Deed::BroadKill, what, _) = subject {
        let help =
            "Stop the one process by its id or its port, as in `lsof -ti :3000 | xargs kill`.";
        sink.push(Draft::new((*what).to_owned(), help).at_most(Level::Ask));
    }
    let Subject::Access(access, workspace) = subject else {
        return;
    };
    let Some(path) = access
        .path()
        .filter(|_| access.mode.changes() && !access.mode.removes())
    else {
        return;
    };
    let name = workspace.name_of(path);
    let starts_with = |prefixes: &[&str]| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let draft = || {
        Draft::new(
            format!("this {} `{}`", access.mode.verb(), access.shown),
            HELP,
        )
    };
    if starts_with(VITAL_PATHS) {
        sink.push(draft());
    } else if starts_with(SYSTEM_PATHS) {
        sink.push(draft().at_most(Level::Ask));
    }
}

#[rustfmt::skip]
const VITAL_PATHS: &[&str] = &[
    "/dev/sd", "/dev/hd", "/dev/vd", "/dev/xvd", "/dev/nvme", "/dev/mmcblk", "/dev/disk",
    "/dev/rdisk", "/dev/mapper/", "/dev/md", "/dev/dm-", "/dev/loop", "/dev/mem", "/boot/",
    "/etc/passwd", "/etc/shadow", "/etc/sudoers", "/etc/fstab", "/proc/sysrq-trigger",
];
