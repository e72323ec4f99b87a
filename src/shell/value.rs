//! A word or a stream, as far as it can be known before the command runs.

use std::path::PathBuf;
use std::rc::Rc;

use crate::shell::file_set::FileSet;

/// Stands in a value's text for each part that is not known. No real argument can hold it.
pub const UNKNOWN: char = '\0';

/// What the unknown parts of a value could be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    #[default]
    None,
    /// A number, an id or a file's name: never an option or code.
    Harmless,
    /// Any text, from something that the command reads.
    Data,
    /// Any text, from the environment, so possibly a secret.
    Environment,
}

/// Where a value came from, when that matters more than what it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Taint {
    #[default]
    None,
    /// What a tool prints for `eval`, such as `pyenv init -`.
    ShellSetup,
    /// Described for a message, such as "`$API_TOKEN`".
    Secret(Rc<str>),
    Downloaded,
    /// The ids of all processes with a name that many share, such as `node`.
    ProcessesByName,
    /// The content of these SQL files.
    SqlFiles(Rc<[PathBuf]>),
}

impl Taint {
    pub fn forget_secret(&mut self) {
        if matches!(self, Self::Secret(_)) {
            *self = Self::None;
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Value {
    pub text: String,
    pub doubt: Doubt,
    pub taint: Taint,
    /// The value is the name of any of these files.
    pub files: Option<Rc<FileSet>>,
    /// The glob that expanded to it, or that matched nothing.
    pub glob: Option<Rc<str>>,
}

impl Value {
    pub fn unknown(doubt: Doubt) -> Self {
        Self {
            text: UNKNOWN.into(),
            doubt,
            ..Self::default()
        }
    }

    pub fn data() -> Self {
        Self::unknown(Doubt::Data)
    }

    /// What `env` prints, which may include any secret.
    pub fn whole_environment() -> Self {
        Self::unknown(Doubt::Environment).tainted(Taint::Secret("the whole environment".into()))
    }

    pub fn names_of(files: FileSet) -> Self {
        Self {
            files: Some(Rc::new(files)),
            ..Self::unknown(Doubt::Harmless)
        }
    }

    pub fn tainted(self, taint: Taint) -> Self {
        Self { taint, ..self }
    }

    /// The text, with [`UNKNOWN`] for each part that is not known.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    pub fn known(&self) -> Option<&str> {
        (!self.text.contains(UNKNOWN)).then_some(&self.text)
    }

    /// A part of this value, or one made from it, which is as doubtful and as tainted.
    pub fn with_text(&self, text: impl Into<String>) -> Self {
        let text = text.into();
        let is_unknown = text.contains(UNKNOWN);
        Self {
            doubt: if is_unknown {
                self.doubt.max(Doubt::Harmless)
            } else {
                Doubt::None
            },
            taint: if is_unknown {
                self.taint.clone()
            } else {
                Taint::None
            },
            files: self.files.clone().filter(|_| text.len() == 1 && is_unknown),
            glob: None,
            text,
        }
    }

    pub fn append(&mut self, other: &Self) {
        if self.text.is_empty() {
            self.files.clone_from(&other.files);
            self.glob.clone_from(&other.glob);
        } else if !other.text.trim().is_empty() {
            (self.files, self.glob) = (None, None);
        }
        self.text.push_str(&other.text);
        self.doubt = self.doubt.max(other.doubt);
        let gives_way = match self.taint {
            Taint::Secret(_) => false,
            Taint::Downloaded => matches!(other.taint, Taint::Secret(_)),
            _ => other.taint != Taint::None,
        };
        if gives_way {
            self.taint = other.taint.clone();
        }
    }

    pub fn join(values: &[Self], separator: &str) -> Self {
        let mut joined = Self::default();
        for (index, value) in values.iter().enumerate() {
            joined.text.push_str(if index > 0 { separator } else { "" });
            joined.append(value);
        }
        joined
    }

    /// For messages.
    pub fn shown(&self) -> String {
        self.text.replace(UNKNOWN, "…")
    }

    pub fn quoted(&self) -> String {
        let is_plain = !self.text.is_empty() && !self.text.contains(char::is_whitespace);
        if is_plain {
            self.shown()
        } else {
            format!("'{}'", self.shown())
        }
    }
}

impl std::ops::Deref for Value {
    type Target = str;
    fn deref(&self) -> &str {
        &self.text
    }
}

impl<T: Into<String>> From<T> for Value {
    fn from(text: T) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }
}
