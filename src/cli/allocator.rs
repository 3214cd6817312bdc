//! glibc's allocator keeps freed tables in a heap for each thread, far past the memory bound.

use mimalloc::{MiMalloc, option_set, sys};

#[global_allocator]
static ALLOCATOR: MiMalloc = MiMalloc;

/// Returns large blocks to the system at once and the rest soon, where the default waits seconds.
pub fn return_memory_promptly() {
    const LARGE_KIB: std::ffi::c_long = 4096;
    const SOON_MS: std::ffi::c_long = 25;
    option_set(sys::mi_option_arena_purge_immediate_size, LARGE_KIB);
    option_set(sys::mi_option_purge_delay, SOON_MS);
}
