//! What a test replaces with a stand-in.

use super::{Frameworks, Value};
use crate::source::tree::Syntax;

#[derive(Clone, Debug)]
pub struct Mock {
    /// The name of a function, or the path of a module as it is imported.
    pub target: String,
    pub line: usize,
}

/// The mock that a call sets up, such as `patch("shop.total")` or `allow(a).to receive(:total)`.
pub fn of_call(call: &Value, frameworks: &Frameworks, line: usize) -> Option<Mock> {
    let is_mocker =
        |link: &&Value| link.is(Syntax::Call) && frameworks.mockers.contains(&link.label.as_str());
    let links = call.links();
    let matchers = call.arguments().flat_map(Value::links);
    let mocker = links.iter().copied().chain(matchers).find(is_mocker)?;
    // A spy that is given no behaviour calls the real function.
    if mocker.label == "spyOn" && std::ptr::eq(mocker, call) {
        return None;
    }
    let target = match mocker.arguments().take(2).find_map(Value::text) {
        Some(path) if path.contains('/') => path,
        Some(dotted) => dotted.rsplit('.').next()?,
        None => {
            let stubbed = mocker.arguments().next()?.result();
            // `vi.mock(import("./a"))` or `when(a.total())`.
            let path = stubbed
                .operands
                .first()
                .filter(|_| stubbed.label == "import");
            &path.unwrap_or(stubbed).label
        }
    };
    Some(Mock {
        target: target.to_owned(),
        line,
    })
}
