//! An expression's value, as far as it can be known without running the code.

use super::UNKNOWN;

/// A longer text or list counts as unknown, so that doubling it in a loop stays cheap.
const MAX_TEXT_BYTES: usize = 16 << 10;
const MAX_ITEMS: usize = 64;
const MAX_SOURCES: usize = 8;

#[derive(Clone, Default)]
pub struct Value {
    pub form: Form,
    pub sources: Vec<Source>,
}

#[derive(Clone, Default, PartialEq)]
pub enum Form {
    #[default]
    Unknown,
    /// A string or a path.
    Text(String),
    Texts(Vec<String>),
    Truth(bool),
    /// Something that the script does not define, by its full name, such as `os.path.join`.
    Library(String),
}

/// Where a value came from, when that matters more than what it is.
#[derive(Clone, PartialEq)]
pub enum Source {
    Environment,
    Variable(String),
    Download,
}

impl Value {
    pub fn of(form: Form) -> Self {
        Self {
            form,
            sources: Vec::new(),
        }
    }

    pub fn text(text: impl Into<String>) -> Self {
        let text = text.into();
        if text.len() > MAX_TEXT_BYTES {
            return Self::default();
        }
        Self::of(Form::Text(text))
    }

    pub fn library(name: impl Into<String>) -> Self {
        Self::of(Form::Library(name.into()))
    }

    pub fn list(items: &[Self]) -> Self {
        let texts = items.iter().flat_map(Self::texts).take(MAX_ITEMS);
        Self::of(Form::Texts(texts.collect())).made_from(items)
    }

    pub fn with_source(mut self, source: Source) -> Self {
        if !self.sources.contains(&source) && self.sources.len() < MAX_SOURCES {
            self.sources.push(source);
        }
        self
    }

    pub fn made_from(self, parts: &[Self]) -> Self {
        let sources = parts.iter().flat_map(|part| part.sources.iter().cloned());
        sources.fold(self, Self::with_source)
    }

    pub fn join(parts: &[Self], separator: &str) -> Self {
        let texts: Vec<String> = parts.iter().flat_map(Self::texts).collect();
        Self::text(texts.join(separator)).made_from(parts)
    }

    pub fn as_text(&self) -> String {
        match &self.form {
            Form::Text(text) => text.clone(),
            _ => UNKNOWN.into(),
        }
    }

    /// The items of a list. Any other value is the only one.
    pub fn texts(&self) -> Vec<String> {
        match &self.form {
            Form::Texts(texts) => texts.clone(),
            _ => vec![self.as_text()],
        }
    }

    pub fn known_text(&self) -> Option<&str> {
        match &self.form {
            Form::Text(text) if !text.contains(UNKNOWN) => Some(text),
            _ => None,
        }
    }

    pub fn library_name(&self) -> Option<&str> {
        match &self.form {
            Form::Library(name) => Some(name),
            _ => None,
        }
    }

    pub fn truth(&self) -> Option<bool> {
        match self.form {
            Form::Truth(truth) => Some(truth),
            _ => self.known_text().map(|text| !text.is_empty()),
        }
    }
}
