//! What is added to one run so that its runners report: variables, hooks and shims, in a private folder.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;
use tempfile::TempDir;

use super::{Found, quote};
use crate::base::{paths, text};
use crate::checks::{Choice, Site, TestResult};
use crate::shell::Call;

pub struct Probe<'a> {
    pub command: String,
    /// The site's, with the runners' added.
    pub variables: BTreeMap<&'static str, OsString>,
    pub(super) choice: &'a Choice,
    pub(super) root: &'a Path,
    /// Where the command runs.
    pub(super) cwd: PathBuf,
    /// The runners' own reports that were there before the run, with when they were written.
    pub(super) old_reports: BTreeMap<PathBuf, std::time::SystemTime>,
    found: &'a [Found],
    folder: TempDir,
    /// By program, the shell code that runs in front of it.
    shims: BTreeMap<String, String>,
}

impl<'a> Probe<'a> {
    pub fn new(
        command: &str,
        site: &Site<'a>,
        dir: &str,
        found: &'a [Found],
        choice: &'a Choice,
    ) -> Result<Self> {
        let root = site.root.to_str().context("JSON cannot name the folder")?;
        let mut folder = tempfile::Builder::new();
        #[cfg(unix)]
        folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let mut probe = Self {
            command: command.to_owned(),
            variables: site.variables.iter().cloned().collect(),
            choice,
            root: site.root,
            cwd: site.root.join(dir),
            old_reports: BTreeMap::new(),
            found,
            folder: folder.prefix("banister-").tempdir()?,
            shims: BTreeMap::new(),
        };
        // Hooks read this beside their own file.
        let files = choice.files().map(|files| {
            let absolute = files.iter().map(|file| site.root.join(file));
            absolute.collect::<Vec<_>>()
        });
        let skipped = match found.first() {
            Some(found) if choice.is_for_proof => &found.linters[..],
            _ => &[],
        };
        skipped.iter().for_each(|linter| linter.skip(&mut probe));
        let request = json!({"files": files, "titles": choice.titles(), "failFast": choice.fail_fast, "skipped": skipped,
            "root": root, "isForProof": choice.is_for_proof, "trials": choice.trials});
        probe.write("request.json", &request.to_string())?;
        for Found { runner, calls, .. } in found {
            (runner.prepare)(&mut probe, calls)
                .with_context(|| format!("cannot ask {} for results", runner.name))?;
        }
        probe.install_shims()?;
        Ok(probe)
    }

    /// The tests that the runners reported, and whether every runner left a report.
    pub fn read(&self, printed: &str) -> (Option<Vec<TestResult>>, bool) {
        let reports: Vec<_> = self
            .found
            .iter()
            .filter_map(|found| (found.runner.read)(self, printed))
            .collect();
        let is_complete = reports.len() == self.found.len();
        let tests = (!reports.is_empty()).then(|| {
            let tests = reports.into_iter().flatten();
            tests.map(|test| self.relative(test)).collect()
        });
        (tests, is_complete)
    }

    /// The output as it would have been without the probe.
    pub fn tidy(&self, printed: String) -> String {
        let tidiers = self.found.iter().filter_map(|found| found.runner.tidy);
        tidiers.fold(printed, |printed, tidy| tidy(&printed))
    }

    /// Whether a runner complained of something that the probe added.
    pub fn is_blamed(&self, printed: &str) -> bool {
        printed.contains(&*self.folder().to_string_lossy())
            || printed.contains("is not allowed in NODE_OPTIONS")
            || printed.contains("'--test-reporter-destination'")
    }

    fn relative(&self, mut test: TestResult) -> TestResult {
        let file = test.file.take().map(|file| self.cwd.join(file));
        test.file = file.and_then(|file| paths::inside(self.root, &file));
        // A result that stands for a file is named by its path, which differs from copy to copy.
        let root = format!("{}/", self.root.display());
        test.name = test.name.replace(&root, "");
        test
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// The full path of a file in the probe's folder.
    pub(super) fn path(&self, name: &str) -> String {
        self.folder().join(name).display().to_string()
    }

    /// Returns the file's full path.
    pub(super) fn write(&self, name: &str, content: &str) -> Result<String> {
        let path = self.folder().join(name);
        fs::create_dir_all(path.parent().unwrap_or(self.folder()))?;
        fs::write(path, content)?;
        Ok(self.path(name))
    }

    /// The texts of the files named `RUNNER-…`: one for each time that it ran. `None` if it never did.
    pub(super) fn reports(&self, runner: &str) -> Option<Vec<String>> {
        let prefix = format!("{runner}-");
        let entries = fs::read_dir(self.folder()).ok()?.flatten();
        let mut files: Vec<PathBuf> = entries
            .filter(|entry| entry.file_name().to_string_lossy().starts_with(&prefix))
            .map(|entry| entry.path())
            .collect();
        files.sort();
        let texts: Option<Vec<String>> = files.iter().map(|file| text::read(file).ok()).collect();
        texts.filter(|texts| !texts.is_empty())
    }

    /// The value that the command would see. An empty one counts as none.
    pub(super) fn variable(&self, name: &str) -> Option<OsString> {
        let value = self.variables.get(name).cloned();
        value
            .or_else(|| std::env::var_os(name))
            .filter(|value| !value.is_empty())
    }

    /// Puts `item` at the front of a variable that holds a list, unless it is there.
    pub(super) fn prepend(&mut self, name: &'static str, item: &str, separator: &str) {
        let mut value = OsString::from(item);
        match self.variable(name) {
            Some(old) if old.to_string_lossy().contains(item) => return,
            Some(old) => value.extend([OsStr::new(separator), &old]),
            None => {}
        }
        self.variables.insert(name, value);
    }

    /// For calls that set the variable themselves, as in `PYTHONPATH=src pytest`: adds `item` again as `program` starts.
    pub(super) fn restore_in(&mut self, program: &str, name: &str, item: &str, separator: &str) {
        let item = quote(item);
        let value = format!("{item}\"${{{name}:+{separator}${name}}}\"");
        self.shim(
            program,
            &format!("case ${name} in *{item}*) ;; *) export {name}={value} ;; esac"),
        );
    }

    /// Runs shell code, which may change `"$@"`, whenever `program` is started from the PATH.
    pub(super) fn shim(&mut self, program: &str, code: &str) {
        let shim = self.shims.entry(program.to_owned()).or_default();
        shim.extend([code, "\n"]);
    }

    /// Adds arguments to a call that is the end of the command's own text. Other calls go without.
    pub(super) fn append_to(&mut self, call: &Call, arguments: &str) {
        let command = self.command.trim_end();
        if command.ends_with(&call.line()) && !command.contains('#') {
            self.command = format!("{command} {arguments}");
        }
    }

    fn install_shims(&mut self) -> Result<()> {
        let bin = self.path("bin");
        let path = self.variable("PATH").unwrap_or_default();
        for (program, code) in std::mem::take(&mut self.shims) {
            // A program that is missing must go on looking so.
            if !std::env::split_paths(&path).any(|dir| paths::is_executable(&dir.join(&program))) {
                continue;
            }
            let script = format!(
                "#!/bin/sh\nshims={}\n{LEAVE_PATH}\n{code}exec {} \"$@\"\n",
                quote(&bin),
                quote(&program)
            );
            #[cfg_attr(not(unix), expect(unused_variables))]
            let file = self.write(&format!("bin/{program}"), &script)?;
            #[cfg(unix)]
            fs::set_permissions(file, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
            self.prepend("PATH", &bin, ":");
        }
        Ok(())
    }
}

/// A shim takes its folder off the PATH, so that it finds the real program and the tests find no shim.
const LEAVE_PATH: &str = r#"PATH=:$PATH:
while case $PATH in *:"$shims":*) true ;; *) false ;; esac; do
  PATH=${PATH%%:"$shims":*}:${PATH#*:"$shims":}
done
PATH=${PATH#:}
PATH=${PATH%:}"#;
