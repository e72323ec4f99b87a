//! The surfaces: commands, agents, forges, set-up, state and reports.

mod agent;
pub mod cli;
pub mod commands;
mod dev_ports;
mod diagnosis;
mod doctor;
mod file_change;
mod forge;
#[cfg(test)]
mod fuzz;
mod guard;
mod inspect;
#[cfg(test)]
mod manual;
mod masking;
mod policy_source;
mod processes;
pub mod report;
mod setup;
mod state;
mod stop;
mod tool_call;
mod undo;
