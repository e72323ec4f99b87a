//! Tests of the real binary against real git repositories. One program, because each would be linked separately.
#![allow(clippy::unwrap_used)]

mod check;
mod harness;
