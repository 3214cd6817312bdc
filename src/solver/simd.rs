use pulp::Arch;

/// Runs an `#[inline(always)]` closure with the vector instructions of `arch`.
///
/// The bound makes the closure a plain `FnOnce`. Any other is called through a shim, which is
/// compiled without those instructions.
#[inline(always)]
pub fn vectorised<T>(arch: Arch, work: impl FnOnce() -> T) -> T {
    arch.dispatch(work)
}
