//! Keeps resident memory near what it really uses.

/// Makes the C allocator give large blocks back to the system when they are freed.
///
/// Left alone, glibc keeps freed blocks of up to 32 MiB in a separate heap for each thread, and
/// the soak test's large tables then exceed the memory bound. It has no safe way to change that.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code)]
pub fn release_large_blocks() {
    const LARGE_BYTES: libc::c_int = 4 << 20;
    // SAFETY: these take plain numbers, and `main` calls this before it starts any thread.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE_BYTES);
        // Otherwise this stays at 128 KiB, and every batch faults its pages in again.
        libc::mallopt(libc::M_TRIM_THRESHOLD, 2 * LARGE_BYTES);
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn release_large_blocks() {}
