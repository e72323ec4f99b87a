//! Reports that a build tool writes into each module of the project.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::Probe;
use crate::base::text;

/// Modules are looked for this far below the folder where the check runs.
const MAX_MODULE_DEPTH: usize = 5;

/// Notes the reports that match `pattern` in any module, to tell them from those of the coming run.
pub fn note_old_reports(probe: &mut Probe, pattern: &str) {
    let reports = module_reports(&probe.cwd, pattern);
    probe.old_reports.extend(reports);
}

/// Reads the reports that the run wrote, and the old ones that are `still_valid`.
pub fn new_reports(
    probe: &Probe,
    pattern: &str,
    still_valid: impl Fn(&Path) -> bool,
) -> Option<Vec<String>> {
    let mut reports = module_reports(&probe.cwd, pattern);
    reports.retain(|(path, written)| {
        probe.old_reports.get(path) != Some(written) || still_valid(path)
    });
    let texts: Option<Vec<_>> = reports
        .iter()
        .map(|(path, _)| text::read(path).ok())
        .collect();
    texts.filter(|texts| !texts.is_empty())
}

fn module_reports(top: &Path, pattern: &str) -> Vec<(PathBuf, SystemTime)> {
    const NO_MODULES: [&str; 4] = ["src", "target", "build", "node_modules"];
    let (mut reports, mut level) = (Vec::new(), vec![top.to_owned()]);
    for _ in 0..=MAX_MODULE_DEPTH {
        let mut below = Vec::new();
        for module in level {
            let escaped = glob::Pattern::escape(&module.to_string_lossy());
            let files = glob::glob(&format!("{escaped}/{pattern}"))
                .into_iter()
                .flatten()
                .flatten();
            reports.extend(files.filter_map(|file| {
                let written = file.metadata().ok()?.modified().ok()?;
                Some((file, written))
            }));
            for entry in module.read_dir().into_iter().flatten().flatten() {
                let name = entry.file_name().to_string_lossy().into_owned();
                let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
                if is_folder && !name.starts_with('.') && !NO_MODULES.contains(&&*name) {
                    below.push(entry.path());
                }
            }
        }
        level = below;
    }
    reports
}
