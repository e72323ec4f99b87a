//! The binary that the hooks run.

use std::io::Read;
use std::path::Path;

use crate::app::diagnosis::Diagnosis;
use crate::app::setup::binary::{home_copy, own_version, version_of};
use crate::app::setup::{dev_dependency, known_action};
use crate::base::{paths, text};
use crate::project::install_hint::{IfMissing, Response};

pub fn examine(diagnosis: &mut Diagnosis, root: &Path) {
    let lookup = dev_dependency::lookup(root);
    let in_project = lookup.in_project().iter().map(|place| root.join(place));
    let found = in_project
        .chain(home_copy())
        .find(|path| paths::is_executable(path))
        .or_else(|| paths::find_program("banister"));
    let Some(path) = found else {
        let form = IfMissing::new(Response::Warn, known_action(root).as_deref(), lookup);
        return diagnosis.fail(
            "`banister` is not on the PATH, or anywhere else that the hooks look",
            form.advice(),
        );
    };
    let shown = path.display();
    if starts_node(&path) {
        diagnosis.warn(
            format!("the hooks find only {shown}, which starts Node for each call"),
            "Run `banister init`, which gives them the native binary.",
        );
    } else if let Some(version) = version_of(&path).filter(|version| *version != own_version()) {
        diagnosis.warn(
            format!(
                "the hooks run Banister {version} from {shown}, but this is {}",
                own_version()
            ),
            "Update or remove the one that is out of date.",
        );
    } else {
        diagnosis.fine(format!("the hooks find `banister` at {shown}"));
    }
}

fn starts_node(program: &Path) -> bool {
    let mut start = [0; 32];
    std::fs::File::open(program).is_ok_and(|mut file| file.read(&mut start).is_ok())
        && text::decode(&start).starts_with("#!/usr/bin/env node")
}
