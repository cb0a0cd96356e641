//! The resource limits of a compiler, and where the machine's own limits fall short of them.

use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};
use std::io;

/// The usual default. It is fixed, so that deep recursion ends the same way on every machine.
const STACK_BYTES: u64 = 8 << 20;

/// Sets a limit to `bytes`, or as near as it may.
fn set(process: Option<Pid>, resource: Resource, bytes: u64) -> io::Result<()> {
    let maximum = getrlimit(resource).maximum;
    let current = Some(bytes.min(maximum.unwrap_or(u64::MAX)));
    prlimit(process, resource, Rlimit { current, maximum })?;
    Ok(())
}

/// No core files, and for a compiler its memory and stack. Without a process, it is the calling one.
pub fn set_for_child(process: Option<Pid>, compiler_mib: Option<u64>) -> io::Result<()> {
    set(process, Resource::Core, 0)?;
    if let Some(mib) = compiler_mib {
        set(process, Resource::As, mib.saturating_mul(1 << 20))?;
        set(process, Resource::Stack, STACK_BYTES)?;
    }
    Ok(())
}

/// The limit of this machine that keeps a compiler from getting what it is due, if there is one.
pub fn shortfall(memory_mib: u64) -> Option<String> {
    let memory = memory_mib.saturating_mul(1 << 20);
    for (flag, limit, due) in [
        ("-v", getrlimit(Resource::As).maximum, memory),
        ("-d", getrlimit(Resource::Data).current, memory),
        ("-s", getrlimit(Resource::Stack).maximum, STACK_BYTES),
    ] {
        if let Some(bytes) = limit.filter(|bytes| *bytes < due) {
            return Some(format!(
                "`ulimit {flag}` is {} KiB, below {} KiB",
                bytes >> 10,
                due >> 10
            ));
        }
    }
    None
}

/// CUDA reserves far more addresses than it uses, and fails under any usual cap.
pub fn caps_address_space() -> bool {
    getrlimit(Resource::As).current.is_some()
}

/// The size at which a file is cut off, if there is one.
pub fn file_size() -> Option<u64> {
    getrlimit(Resource::Fsize).current
}
