//! How a project's formatters want JSON and YAML laid out: EditorConfig, Prettier and Biome.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use serde_json::Value;

use super::formats;
use crate::base::documents::{self, entries, items, plain, strings};
use crate::base::{paths, text};

#[rustfmt::skip]
const PRETTIER_FILES: &[&str] = &[
    ".prettierrc", ".prettierrc.json", ".prettierrc.yaml", ".prettierrc.yml", ".prettierrc.json5",
    ".prettierrc.toml", ".prettierrc.js", ".prettierrc.cjs", ".prettierrc.mjs", ".prettierrc.ts",
    "prettier.config.js", "prettier.config.cjs", "prettier.config.mjs", "prettier.config.ts",
];
const BIOME_FILES: &[&str] = &["biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc"];

/// The layout of one file. The defaults are Prettier's.
#[derive(Clone, Copy)]
pub struct Style {
    pub uses_tabs: bool,
    pub indent_width: usize,
    pub line_width: usize,
    pub uses_crlf: bool,
    pub uses_single_quotes: bool,
    /// Long text in YAML is folded at the line's end.
    pub wraps_prose: bool,
    /// Even a short list in JSON has a line for each item.
    pub expands_lists: bool,
}

impl Default for Style {
    fn default() -> Self {
        Self {
            uses_tabs: false,
            indent_width: 2,
            line_width: 80,
            uses_crlf: false,
            uses_single_quotes: false,
            wraps_prose: false,
            expands_lists: false,
        }
    }
}

#[derive(Default)]
pub struct Formatters {
    root: PathBuf,
    editorconfig: Value,
    prettier: Value,
    /// Prettier's settings take values from code that is not read here.
    is_prettier_computed: bool,
    /// The settings that it extends, and then its own.
    biome: Vec<Value>,
}

impl Formatters {
    pub fn read(root: &Path) -> Self {
        let editorconfig = text::read(&root.join(".editorconfig")).unwrap_or_default();
        let first_of =
            |names: &[&'static str]| names.iter().copied().find(|name| root.join(name).is_file());
        let mut biome =
            Vec::from_iter(first_of(BIOME_FILES).and_then(|name| read_settings(root, name)));
        let extended = biome.iter().flat_map(|own| strings(&own["extends"]));
        let extended: Vec<Value> = extended
            .filter_map(|name| read_shared(root, &name))
            .collect();
        biome.splice(..0, extended);

        let file = first_of(PRETTIER_FILES);
        let in_manifest =
            read_settings(root, "package.json").and_then(|it| it.get("prettier").cloned());
        let own = in_manifest.or_else(|| read_settings(root, file?));
        let prettier = own.map(|own| {
            own.as_str()
                .and_then(|name| read_shared(root, name))
                .unwrap_or(own)
        });
        let has_spread = file
            .and_then(|name| text::read(&root.join(name)).ok())
            .is_some_and(|code| code.contains("..."));
        let is_opaque =
            |settings: &Value| !settings.is_object() || formats::computed_name(settings).is_some();
        Self {
            root: root.to_owned(),
            editorconfig: documents::ini(&editorconfig).unwrap_or_default(),
            is_prettier_computed: has_spread || prettier.as_ref().is_some_and(is_opaque),
            prettier: prettier.unwrap_or_default(),
            biome,
        }
    }

    pub fn style_of(&self, file: &Path) -> Style {
        let path = paths::inside(&self.root, file).unwrap_or_default();
        let mut style = Style::default();
        let language = match paths::extension(&path) {
            "json" => "json",
            "md" => "markdown",
            _ => "yaml",
        };
        // Biome came late to other languages, so a project that has Prettier too keeps it for them.
        if (language == "json" || self.prettier.is_null()) && self.formats_with_biome(language) {
            style.uses_tabs = true;
            if self
                .biome
                .iter()
                .any(|it| it["formatter"]["useEditorconfig"] == true)
            {
                self.apply_editorconfig(&mut style, &path);
            }
            for settings in &self.biome {
                apply_biome(&mut style, settings, language, &path);
            }
            return style;
        }
        self.apply_editorconfig(&mut style, &path);
        if self.is_prettier_computed {
            self.imitate_project(&mut style);
        }
        apply_prettier(&mut style, &self.prettier, &path);
        style
    }

    fn formats_with_biome(&self, language: &str) -> bool {
        let switch = |scope: &Value| scope["formatter"]["enabled"].as_bool();
        let mut latest_first = self.biome.iter().rev();
        let is_on = latest_first.find_map(|it| switch(&it[language]).or(switch(it)));
        is_on.unwrap_or(!self.biome.is_empty())
    }

    fn apply_editorconfig(&self, style: &mut Style, path: &str) {
        for (_, section) in entries(&self.editorconfig).filter(|(glob, _)| selects(glob, path)) {
            set_if_equal(&mut style.uses_tabs, &section["indent_style"], "tab");
            set_if_equal(&mut style.uses_crlf, &section["end_of_line"], "crlf");
            set_number(&mut style.indent_width, &section["indent_size"]);
            if style.uses_tabs {
                set_number(&mut style.indent_width, &section["tab_width"]);
            }
            set_number(&mut style.line_width, &section["max_line_length"]);
        }
    }

    /// Settings that only a program can work out still show in the files that they have formatted.
    fn imitate_project(&self, style: &mut Style) {
        let manifest = text::read(&self.root.join("package.json")).unwrap_or_default();
        let first_key = manifest.lines().nth(1).unwrap_or_default();
        style.uses_tabs = first_key.starts_with('\t');
        if first_key.starts_with(' ') {
            style.indent_width = first_key.len() - first_key.trim_start().len();
        }
        let files = std::fs::read_dir(self.root.join(".github/workflows"));
        let workflows: String = (files.into_iter().flatten().flatten())
            .filter_map(|file| text::read(&file.path()).ok())
            .collect();
        style.uses_single_quotes =
            workflows.matches(": '").count() > workflows.matches(": \"").count();
    }
}

/// Null for a file that is there but cannot be read as data.
fn read_settings(root: &Path, name: &str) -> Option<Value> {
    let text = text::read(&root.join(name)).ok()?;
    let parsed = formats::parse(name.trim_end_matches('5'), &text);
    Some(parsed.unwrap_or_default())
}

/// Settings that others name by their path, or by the package that holds them.
fn read_shared(root: &Path, name: &str) -> Option<Value> {
    let package = format!("node_modules/{name}");
    let manifest = read_settings(root, &format!("{package}/package.json")).unwrap_or_default();
    let main = format!(
        "{package}/{}",
        manifest["main"].as_str().unwrap_or("index.js")
    );
    let places = [name, &package, &main, &format!("{package}/index.json")];
    let mut found = places
        .into_iter()
        .filter_map(|path| read_settings(root, path));
    found.find(Value::is_object)
}

fn apply_prettier(style: &mut Style, settings: &Value, path: &str) {
    let names = |globs: &Value| strings(globs).iter().any(|glob| selects(glob, path));
    let overrides = items(&settings["overrides"]).iter();
    let overrides = overrides.filter(|it| names(&it["files"]) && !names(&it["excludeFiles"]));
    for options in [settings]
        .into_iter()
        .chain(overrides.map(|it| &it["options"]))
    {
        set_if_equal(&mut style.uses_tabs, &options["useTabs"], "true");
        set_if_equal(
            &mut style.uses_single_quotes,
            &options["singleQuote"],
            "true",
        );
        set_if_equal(&mut style.uses_crlf, &options["endOfLine"], "crlf");
        set_if_equal(&mut style.wraps_prose, &options["proseWrap"], "always");
        set_number(&mut style.indent_width, &options["tabWidth"]);
        set_number(&mut style.line_width, &options["printWidth"]);
    }
}

fn apply_biome(style: &mut Style, settings: &Value, language: &str, path: &str) {
    let overrides = items(&settings["overrides"]).iter().filter(|it| {
        let globs = strings(it.get("includes").unwrap_or(&it["include"]));
        let mut latest_first = globs.iter().rev();
        let deciding = latest_first.find(|glob| selects(glob.trim_start_matches('!'), path));
        deciding.is_some_and(|glob| !glob.starts_with('!'))
    });
    for scope in [settings].into_iter().chain(overrides) {
        for options in [&scope["formatter"], &scope[language]["formatter"]] {
            set_if_equal(&mut style.uses_tabs, &options["indentStyle"], "tab");
            set_if_equal(&mut style.uses_crlf, &options["lineEnding"], "crlf");
            set_if_equal(
                &mut style.uses_single_quotes,
                &options["quoteStyle"],
                "single",
            );
            set_if_equal(&mut style.expands_lists, &options["expand"], "always");
            set_number(&mut style.indent_width, &options["indentWidth"]);
            set_number(&mut style.line_width, &options["lineWidth"]);
        }
    }
}

/// A glob without a folder names a file anywhere.
fn selects(glob: &str, path: &str) -> bool {
    let (glob, subject) = if glob.contains('/') {
        (glob.trim_start_matches("./").trim_start_matches('/'), path)
    } else {
        (glob, paths::file_name(path))
    };
    let built = GlobBuilder::new(glob).literal_separator(true).build();
    built.is_ok_and(|glob| glob.compile_matcher().is_match(subject))
}

fn set_if_equal(switch: &mut bool, option: &Value, value: &str) {
    if !option.is_null() {
        *switch = plain(option) == value;
    }
}

fn set_number(number: &mut usize, option: &Value) {
    // No formatter takes more than a few hundred.
    if let Ok(value @ 1..) = plain(option).parse::<u16>() {
        *number = value.into();
    }
}
