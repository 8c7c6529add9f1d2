//! The choice of vector instructions.

use std::sync::LazyLock;

use fearless_simd::Level;

/// The vector instructions that every kernel in clearway uses: the best that the processor has,
/// or the architecture's baseline if the environment variable `CLEARWAY_SIMD` is `baseline`.
#[inline]
pub fn simd_level() -> Level {
    static LEVEL: LazyLock<Level> = LazyLock::new(|| {
        let baseline = std::env::var_os("CLEARWAY_SIMD").is_some_and(|name| name == "baseline");
        if baseline { Level::baseline() } else { Level::new() }
    });
    *LEVEL
}
