//! Python's runners load a hook as `sitecustomize`. If it is out of their reach, they run as ever.

use anyhow::Result;

use super::Probe;
use crate::shell::Call;

/// tox hides the variable from what it runs. Its settings have one name in INI files and others in TOML.
const TOX_SECTIONS: [&str; 3] = ["testenv", "env_run_base", "tool.tox.env_run_base"];

pub fn prepare(probe: &mut Probe, calls: &[Call]) -> Result<()> {
    probe.write(
        "python/sitecustomize.py",
        include_str!("hooks/sitecustomize.py"),
    )?;
    if probe.choice.trials.is_some() {
        let hook = include_str!("hooks/banister_trials.py");
        probe.write("python/banister_trials.py", hook)?;
    }
    let folder = probe.path("python");
    // The user's own value was never meant to get through tox.
    if std::env::var_os("PYTHONPATH").is_none() {
        for section in TOX_SECTIONS {
            let setting = format!("{section}.pass_env+=PYTHONPATH");
            probe.prepend("TOX_OVERRIDE", &setting, ";");
        }
    }
    probe.prepend("PYTHONPATH", &folder, ":");
    if calls
        .iter()
        .any(|call| call.variable("PYTHONPATH").is_some())
    {
        for program in ["python", "python3", "pytest", "coverage", "uv", "poetry"] {
            probe.restore_in(program, "PYTHONPATH", &folder, ":");
        }
    }
    Ok(())
}

/// `coverage run -m MODULE`, or the module itself.
pub fn runs_module(call: &Call, module: &str) -> bool {
    let names_it = |pair: &[crate::shell::Value]| pair[0].text == "-m" && pair[1].text == module;
    call.program == module || call.program == "coverage" && call.args.windows(2).any(names_it)
}
