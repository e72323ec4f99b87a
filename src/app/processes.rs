//! What the system tells about other processes, and how one is ended.

pub use facts::own_folder;

pub fn is_our_ancestor(id: u32) -> bool {
    std::iter::successors(Some(std::process::id()), |id| facts::parent_of(*id))
        .take(64)
        .any(|ancestor| ancestor == id)
}

#[cfg(unix)]
pub fn signal(id: u32, firmly: bool) {
    use rustix::process::{Pid, Signal, kill_process};
    if let Some(process) = i32::try_from(id).ok().and_then(Pid::from_raw) {
        let _ = kill_process(process, if firmly { Signal::KILL } else { Signal::TERM });
    }
}

#[cfg(not(unix))]
pub fn signal(id: u32, firmly: bool) {
    let _ = std::process::Command::new("taskkill")
        .args(["/PID", &id.to_string()])
        .args(firmly.then_some("/F"))
        .output();
}

/// Two reads of `/proc` do not need a library in the binary.
#[cfg(target_os = "linux")]
mod facts {
    use std::os::unix::fs::MetadataExt;
    use std::path::PathBuf;

    /// The working folder of a process of this user.
    pub fn own_folder(id: u32) -> Option<PathBuf> {
        let process = PathBuf::from(format!("/proc/{id}"));
        let is_own = process.metadata().ok()?.uid() == rustix::process::geteuid().as_raw();
        process.join("cwd").read_link().ok().filter(|_| is_own)
    }

    pub fn parent_of(id: u32) -> Option<u32> {
        let stat = std::fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
        // The program's name may hold spaces and brackets. After it come the state and the parent.
        let (_, fields) = stat.rsplit_once(')')?;
        fields.split_whitespace().nth(1)?.parse().ok()
    }
}

#[cfg(not(target_os = "linux"))]
mod facts {
    use std::path::PathBuf;

    use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

    /// The working folder of a process of this user.
    pub fn own_folder(id: u32) -> Option<PathBuf> {
        let ids = [id, std::process::id()].map(Pid::from_u32);
        let system = look_at(&ids)?;
        let (process, ours) = (system.process(ids[0])?, system.process(ids[1])?);
        let is_own = process.user_id()? == ours.user_id()?;
        let folder = process.cwd().filter(|_| is_own)?;
        Some(crate::base::paths::real(folder))
    }

    pub fn parent_of(id: u32) -> Option<u32> {
        let id = Pid::from_u32(id);
        Some(look_at(&[id])?.process(id)?.parent()?.as_u32())
    }

    fn look_at(ids: &[Pid]) -> Option<System> {
        let details = ProcessRefreshKind::nothing()
            .with_cwd(UpdateKind::Always)
            .with_user(UpdateKind::Always);
        let mut system = System::new().ok()?;
        system.refresh_processes_specifics(ProcessesToUpdate::Some(ids), false, details);
        Some(system)
    }
}
