//! `tsconfig.json`, with the files of the repository that it extends.

use anyhow::Result;
use serde_json::{Map, Value};

use super::extensions::JAVASCRIPT;
use super::section::{Section, patterns_in};
use super::{Duty, Reader, Source, Strictness, Tool};
use crate::base::documents::{self, entries, strings};
use crate::base::paths;
use crate::project::ReadFile;
use crate::project::manifests::Format;
use crate::project::selection::{Patterns, Syntax};

pub static READER: Reader = Reader {
    name: "TypeScript",
    duty: Duty::Lints,
    extensions: &["ts", "tsx", "mts", "cts"],
    sources: &[
        Source::file("tsconfig*.json"),
        Source::file("jsconfig*.json"),
    ],
    read,
};

#[rustfmt::skip]
const IMPLIED_BY_STRICT: &[&str] = &[
    "noImplicitAny", "strictNullChecks", "strictFunctionTypes", "strictBindCallApply",
    "noImplicitThis", "strictPropertyInitialization", "strictBuiltinIteratorReturn",
    "useUnknownInCatchVariables",
];
#[rustfmt::skip]
const DEMANDS: &[&str] = &[
    "noUnusedLocals", "noUnusedParameters", "noImplicitReturns", "noFallthroughCasesInSwitch",
    "checkJs", "noUncheckedIndexedAccess", "noImplicitOverride", "exactOptionalPropertyTypes",
    "noEmitOnError", "noPropertyAccessFromIndexSignature",
];
#[rustfmt::skip]
const EXEMPTIONS: &[&str] = &[
    "noCheck", "suppressImplicitAnyIndexErrors", "suppressExcessPropertyErrors",
    "noStrictGenericChecks",
];
/// Files that one configuration may draw on. They can extend each other in a circle.
const MAX_EXTENDED: usize = 16;

#[derive(Default)]
struct Resolved {
    options: Map<String, Value>,
    include: Option<Patterns>,
    exclude: Patterns,
    /// The packages that it extends, which may set any option.
    packages: Vec<String>,
    files_read: usize,
}

fn read(section: &Section, tool: &mut Tool) -> Result<()> {
    let mut config = Resolved::default();
    config.apply(section.folder(), section.value, section.read);
    if !config.options.contains_key("strict") && is_strict_by_default(section) {
        config.options.insert("strict".to_owned(), true.into());
    }
    let option = |name: &str| config.options.get(name).and_then(Value::as_bool);
    // Saying `false` changes something only where a package may have said `true`.
    let off = if config.packages.is_empty() {
        Strictness::UNSET
    } else {
        Strictness::OFF
    };
    let implied = IMPLIED_BY_STRICT
        .iter()
        .map(|name| (name, option(name).or(option("strict"))));
    let own = DEMANDS
        .iter()
        .chain(&["strict"])
        .map(|name| (name, option(name)));
    for (name, value) in implied.chain(own) {
        if let Some(is_on) = value {
            tool.set(name, if is_on { Strictness::FAILS } else { off });
        }
    }
    for name in EXEMPTIONS {
        tool.exempt_if(name, option(name) == Some(true));
    }
    if option("checkJs") == Some(true) {
        tool.files.extensions = JAVASCRIPT;
    }
    tool.implied_by_strict = IMPLIED_BY_STRICT;
    tool.may_inherit_any = !config.packages.is_empty();
    tool.presets.extend(config.packages);
    // An empty list counts: `"files": []` compiles nothing.
    tool.files.included.extend(config.include);
    tool.files.exclude(config.exclude);
    Ok(())
}

/// Whether the closest manifest that names the compiler asks for version 6 or later.
fn is_strict_by_default(section: &Section) -> bool {
    let mut manifests = paths::folders_above(section.path).flat_map(|folder| {
        ["package.json", "pnpm-workspace.yaml"].map(|name| paths::join(folder, name))
    });
    let compiler = manifests.find_map(|path| {
        let dependencies = Format::of(&path)?
            .dependencies(&(section.read)(&path)?)
            .ok()?;
        dependencies.into_iter().find(|it| it.name == "typescript")
    });
    compiler.is_some_and(|compiler| {
        let major = compiler
            .source
            .trim_start_matches(['^', '~', '>', '='])
            .split('.')
            .next();
        major.and_then(|major| major.parse::<u32>().ok()) >= Some(6)
    })
}

impl Resolved {
    fn apply(&mut self, folder: &str, file: &Value, read: ReadFile) {
        for base in strings(&file["extends"]) {
            self.files_read += 1;
            let path = paths::resolve(folder, &base);
            let is_followed = base.starts_with('.') && self.files_read <= MAX_EXTENDED;
            let text = is_followed.then(|| read(&path).or_else(|| read(&format!("{path}.json"))));
            match text.flatten().and_then(|text| documents::json(&text).ok()) {
                Some(inherited) => self.apply(paths::parent(&path), &inherited, read),
                None => self.packages.push(base),
            }
        }
        let options = entries(&file["compilerOptions"]);
        self.options
            .extend(options.map(|(name, value)| (name.clone(), value.clone())));
        if file["include"].is_array() || file["files"].is_array() {
            let listed = [strings(&file["include"]), strings(&file["files"])].concat();
            self.include = Some(Patterns::new(folder, listed, Syntax::Glob));
        }
        if file["exclude"].is_array() {
            self.exclude = patterns_in(folder, &file["exclude"], Syntax::Glob);
        }
    }
}
