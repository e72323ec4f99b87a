//! Programs that make, copy, move and delete files.

use std::path::Path;

use super::{Model, Options, network};
use crate::base::paths;
use crate::shell::effect::Deed;
use crate::shell::value::Value;
use crate::shell::workspace::{Access, FileSet, Mode, Zone};

#[rustfmt::skip]
const TAR_VALUED_OPTIONS: &[&str] = &[
    "-f", "-C", "-T", "-X", "--file", "--directory", "--exclude", "--files-from",
];
#[rustfmt::skip]
const TAR_LISTING_OPTIONS: &[&str] = &[
    "-t", "-f", "-v", "-z", "-j", "-J", "--list", "--file", "--verbose", "--gzip",
];

pub fn model(model: &mut Model) -> bool {
    let parse = |valued| Options::parse(&model.call.args, valued);
    match model.program() {
        "rm" | "unlink" | "shred" | "rimraf" | "trash" | "trash-put" | "del" | "srm" => {
            remove(model)
        }
        "cp" | "mv" | "install" | "ln" => copy(model),
        "rsync" | "scp" => sync(model),
        "tar" | "bsdtar" => tar(model),
        "zip" | "7z" => {
            let options = parse(&["-x", "-P"]);
            let operands = options.from(usize::from(model.program() == "7z"));
            model.access_all(operands.first(), Mode::Write);
            operands.iter().skip(1).for_each(|source| {
                model.access_tree(
                    std::slice::from_ref(source),
                    &FileSet::default(),
                    Mode::Read,
                )
            });
        }
        "gzip" | "bzip2" | "xz" | "zstd" | "split" => {
            model.access_all(&parse(&["-b", "-l", "-o"]).operands, Mode::Read)
        }
        "mkdir" => {
            let folders: Vec<_> = parse(&["-m", "--mode"])
                .operands
                .iter()
                .filter_map(|name| model.folder(name))
                .collect();
            model.described.created.extend(folders);
        }
        "rmdir" => {}
        "touch" => model.access_all(&parse(&["-d", "-r", "-t"]).operands, Mode::Create),
        "truncate" => {
            let options = parse(&["-s", "-r", "--size"]);
            model.access_all(&options.operands, Mode::Write);
            if options
                .value(&["-s", "--size"])
                .is_some_and(|size| size.text == "0")
            {
                model.access_all(&options.operands, Mode::Delete);
            }
        }
        "tee" | "sponge" => {
            let options = parse(&[]);
            for name in &options.operands {
                let access = model.resolve(
                    name,
                    if options.has(&["-a", "--append"]) {
                        Mode::Append
                    } else {
                        Mode::Write
                    },
                );
                model.push(Access {
                    content: model.call.stdin.clone(),
                    ..access
                });
            }
            model.only_reads_if(true);
            model.prints(model.call.stdin.clone().unwrap_or_default());
        }
        "dd" => {
            for arg in model.args() {
                match arg.split_once('=') {
                    Some(("if", name)) => model.access(&arg.with_text(name), Mode::Read),
                    Some(("of", name)) => model.access(&arg.with_text(name), Mode::Write),
                    _ => {}
                }
            }
        }
        "chmod" | "chown" | "chgrp" | "chattr" => permissions(model),
        "apply_patch" | "applypatch" => apply_patch(model),
        "patch" => model.access_all(
            parse(&["-p", "-i", "-d", "-o"]).operands.first(),
            Mode::Write,
        ),
        _ => return false,
    }
    true
}

fn apply_patch(model: &mut Model) {
    let Some(patch) = model.args().first().or(model.call.stdin.as_ref()) else {
        return;
    };
    for edit in crate::shell::patch::edits(patch) {
        let access = model.resolve(&patch.with_text(edit.path), edit.mode);
        model.push(Access {
            content: Some(patch.with_text(edit.added)),
            ..access
        });
    }
}

fn remove(model: &mut Model) {
    let options = Options::parse(
        model.args(),
        if model.program() == "shred" {
            &["-n", "-s"]
        } else {
            &[]
        },
    );
    let is_recursive = options.may_have(&["-r", "-R", "--recursive"])
        || !matches!(model.program(), "rm" | "unlink" | "shred");
    if model.program() == "shred" {
        model.access_all(&options.operands, Mode::Write);
    }
    if !options.has(&["--help", "--version"]) {
        model.access_all(
            &options.operands,
            if is_recursive {
                Mode::DeleteTree
            } else {
                Mode::Delete
            },
        );
    }
}

fn copy(model: &mut Model) {
    let options = Options::parse(
        model.args(),
        &[
            "-t",
            "-S",
            "-m",
            "-o",
            "-g",
            "--target-directory",
            "--suffix",
            "--mode",
        ],
    );
    let Some((destination, sources)) = options
        .value(&["-t", "--target-directory"])
        .map(|folder| (folder, &options.operands[..]))
        .or(options.operands.split_last())
    else {
        return;
    };
    let is_into_folder = sources.len() > 1
        || destination.ends_with('/')
        || model.folder(destination).is_some_and(|path| path.is_dir());
    let keeps_existing = options.has(&["-n", "--no-clobber"])
        || options
            .value(&["--update"])
            .is_some_and(|when| when.starts_with("none"));
    for source in sources {
        match model.program() {
            "mv" if throws_away(model, source, destination) => {
                model.access(source, Mode::DeleteTree)
            }
            "mv" => model.access(source, Mode::Move),
            _ => model.access_tree(
                std::slice::from_ref(source),
                &FileSet::default(),
                Mode::Read,
            ),
        }
        let name = source.with_text(paths::file_name(source.trim_end_matches('/')));
        let target = if is_into_folder && !options.has(&["-T"]) {
            Value::join(&[destination.clone(), name], "/")
        } else {
            destination.clone()
        };
        let mut access = model.resolve(&target, Mode::CopyTo);
        if keeps_existing || access.path().is_some_and(|path| !path.exists()) {
            access.mode = Mode::Create;
        }
        model.described.created.extend(access.path().cloned());
        model.push(Access {
            content: model.written(source),
            ..access
        });
    }
}

/// A move to `/dev/null`, or of someone's folder to a temporary one, is a delete by another name.
fn throws_away(model: &Model, source: &Value, destination: &Value) -> bool {
    let is_folder_in = |name: &Value, zone| {
        model
            .folder(name)
            .is_some_and(|path| model.workspace.zone(&path) == zone)
    };
    destination.text == "/dev/null"
        || is_folder_in(destination, Zone::Temp)
            && is_folder_in(source, Zone::Outside)
            && model.folder(source).is_some_and(|path| path.is_dir())
}

fn sync(model: &mut Model) {
    let valued: &[&str] = if model.program() == "scp" {
        &["-i", "-P", "-o", "-F", "-J", "-l", "-c", "-S"]
    } else {
        &[
            "-e",
            "-f",
            "--exclude",
            "--include",
            "--filter",
            "--rsh",
            "--exclude-from",
            "--files-from",
            "--chmod",
        ]
    };
    let options = Options::parse(model.args(), valued);
    let Some((destination, sources)) = options
        .operands
        .split_last()
        .filter(|_| !options.is_rehearsal() && !options.has(&["-n"]))
    else {
        return;
    };
    let host = |name: &Value| {
        name.split_once(':')
            .map(|(host, _)| host.to_owned())
            .filter(|host| !host.contains('/') && !Path::new(name.as_str()).is_absolute())
    };
    let filter = FileSet {
        excluded: options
            .values(&["--exclude"])
            .map(|glob| glob.text.clone())
            .collect(),
        ..FileSet::default()
    };
    for source in sources.iter().filter(|source| host(source).is_none()) {
        model.access_tree(std::slice::from_ref(source), &filter, Mode::Read);
        if options.has(&["--remove-source-files"]) {
            model.access(source, Mode::DeleteTree);
        }
    }
    options
        .operands
        .iter()
        .filter_map(host)
        .for_each(|host| network::connects(model, &host));
    let deletes = model
        .args()
        .iter()
        .any(|arg| arg.starts_with("--del") && arg.text != "--delay-updates");
    if host(destination).is_none() {
        model.access(
            destination,
            if deletes {
                Mode::DeleteTree
            } else {
                Mode::CopyTo
            },
        );
    }
}

fn tar(model: &mut Model) {
    let mut args = model.args().to_vec();
    // The oldest spelling has no dash: `tar czf out.tgz dir`.
    if let Some(first) = args.first_mut().filter(|first| !first.starts_with('-')) {
        let letters = first.replace('f', "");
        first.text = format!(
            "-{letters}{}",
            if letters.len() < first.len() { "f" } else { "" }
        );
    }
    let options = Options::parse(&args, TAR_VALUED_OPTIONS);
    if options.has(&["-t", "--list"]) && options.only(TAR_LISTING_OPTIONS) {
        let archives = || options.values(&["-f", "--file"]);
        model.access_all(archives(), Mode::List);
        // GNU tar reaches `host:file` through a remote shell.
        return model.only_reads_if(!archives().any(|name| name.contains(':')));
    }
    let creates = options.has(&["-c", "-r", "-u", "--create", "--append", "--update"]);
    model.access_all(
        options.value(&["-f", "--file"]),
        if creates { Mode::Write } else { Mode::Read },
    );
    options
        .values(&["-C", "--directory"])
        .for_each(|folder| model.enter(folder));
    if creates && !options.operands.is_empty() {
        model.access_tree(&options.operands, &FileSet::default(), Mode::Read);
    }
    if options.has(&["--remove-files"]) {
        model.access_all(&options.operands, Mode::DeleteTree);
    }
}

fn permissions(model: &mut Model) {
    let (modes, args): (Vec<Value>, Vec<Value>) =
        model.args().iter().cloned().partition(|arg| {
            arg.starts_with('-') && arg[1..].chars().all(|c| "rwxXsti".contains(c))
        });
    let options = Options::parse(&args, &[]);
    let mode = modes.first().map_or(options.word(0), |mode| mode);
    if model.program() == "chmod" && sets_user_id(mode) {
        model.does(Deed::Privilege, "lets a program run as its owner");
    }
    for name in options.from(usize::from(modes.is_empty())) {
        let folder = model
            .folder(name)
            .filter(|_| options.may_have(&["-R", "--recursive"]));
        let in_project = folder
            .as_ref()
            .is_some_and(|folder| folder.starts_with(&model.workspace.root));
        if let Some(what) = folder
            .and_then(|folder| model.workspace.everything(&folder))
            .filter(|_| !in_project)
        {
            model.does(
                Deed::SystemDamage,
                &format!("changes the permissions of {what}"),
            );
        }
        // Making a hook executable switches nothing off.
        if !mode.contains("+x") && !matches!(mode, "755" | "0755" | "700" | "0700") {
            model.access(name, Mode::Permissions);
        }
    }
}

fn sets_user_id(mode: &str) -> bool {
    matches!(mode, "+s" | "u+s" | "a+s" | "ug+s") || mode.len() == 4 && mode.starts_with(['4', '6'])
}
