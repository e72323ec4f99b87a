//! PHPUnit, through a file that PHP runs first and that adds to its arguments.

use anyhow::Result;

use super::{Probe, Runner, junit, operands};
use crate::base::paths;
use crate::checks::TestFilter;
use crate::checks::results::stem;
use crate::shell::Call;

pub static RUNNER: Runner = Runner {
    name: "phpunit",
    typical_file: "ATest.php",
    recognises: |call| {
        let is_it = |path: &str| paths::file_name(path).trim_end_matches(".phar") == "phpunit";
        is_it(&call.program) || call.program == "php" && operands(call).any(is_it)
    },
    prepare,
    read: |probe, _| junit::parse_all(&probe.reports(RUNNER.name)?),
    tidy: None,
};

fn prepare(probe: &mut Probe, _: &[Call]) -> Result<()> {
    let mut arguments = Vec::new();
    if !probe.choice.tests.is_empty() {
        let patterns: Vec<String> = probe.choice.tests.iter().map(pattern).collect();
        arguments.push(format!("--filter=/{}/", patterns.join("|")));
    }
    if probe.choice.fail_fast {
        arguments.extend(["--stop-on-failure", "--stop-on-error"].map(String::from));
    }
    probe.write("php/arguments.txt", &arguments.join("\n"))?;
    let hook = probe.write("php/hook.php", include_str!("hooks/phpunit.php"))?;
    probe.write("php/hook.ini", &format!("auto_prepend_file=\"{hook}\"\n"))?;
    // An empty entry stands for PHP's own folder of settings.
    let mut folders = probe.variable("PHP_INI_SCAN_DIR").unwrap_or_default();
    folders.push(format!(":{}", probe.path("php")));
    probe.variables.insert("PHP_INI_SCAN_DIR", folders);
    Ok(())
}

fn pattern(test: &TestFilter) -> String {
    let escape = |text: &str| regex::escape(text).replace('/', r"\/");
    let class = test.file.as_deref().map(stem).map(escape);
    let method = test.title.as_deref().map(|title| escape(title) + r"\b");
    format!(
        "{}::{}",
        class.unwrap_or_default(),
        method.unwrap_or_default()
    )
}
