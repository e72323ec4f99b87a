//! A gate is a command or a step whose failure should stop a change. This finds the ones that a change disarms.

mod arguments;
mod compare;
mod gate;
mod invocation;
mod programs;
mod purpose;
mod reader;
mod scope;
mod site;
mod steps;

pub use compare::Loss;
pub use gate::Gate;
pub use purpose::Purpose;
pub use reader::Reader;
pub use site::{Cause, Site};
pub use steps::job_place;
