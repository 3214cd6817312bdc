//! Fits the defaults to the memory limit of a container or a systemd unit.

use std::{fs, path::Path, sync::LazyLock};

use bytesize::{ByteSize, MIB};
use clap::{Arg, Command};

/// What the process may need besides its tables.
const OVERHEAD: u64 = 128 * MIB;

/// The lowest limit of this process's control group and those above it.
pub static LIMIT: LazyLock<Option<u64>> = LazyLock::new(|| {
    limit_of(&fs::read_to_string("/proc/self/cgroup").ok()?, Path::new("/sys/fs/cgroup"))
});

/// How much of `limit` the cache and the builds may take together.
pub fn budget(limit: u64) -> u64 {
    limit.saturating_sub(OVERHEAD.max(limit / 4)).max(limit / 4)
}

/// Lowers the defaults of `--cache-size` and `--memory-limit` in every command.
pub fn fit_defaults(knight: Command, limit: Option<u64>) -> Command {
    let Some(third) = limit.map(|limit| budget(limit) / 3 / MIB) else { return knight };
    let fit = |flag: Arg| {
        let most = match flag.get_long() {
            Some("cache-size") => third,
            Some("memory-limit") => 2 * third,
            _ => return flag,
        };
        let default =
            flag.get_default_values().first().and_then(|text| text.to_str()?.parse().ok());
        if default.is_some_and(|ByteSize(bytes)| bytes / MIB <= most) {
            return flag;
        }
        flag.default_value(&*format!("{most}MiB").leak())
    };
    knight.mut_subcommands(|command| command.mut_args(fit))
}

fn limit_of(memberships: &str, mount: &Path) -> Option<u64> {
    let limits = memberships.lines().filter_map(|line| {
        let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
        let (root, file) = match controllers {
            "" => (mount.to_owned(), "memory.max"),
            "memory" => (mount.join("memory"), "memory.limit_in_bytes"),
            _ => return None,
        };
        // In a container the mount may start at the group itself, which the empty path finds.
        let groups = Path::new(group.trim_start_matches('/')).ancestors();
        let read =
            |group| fs::read_to_string(root.join(group).join(file)).ok()?.trim().parse().ok();
        groups.filter_map(read).min()
    });
    // The first version of control groups writes a huge number for no limit.
    limits.min().filter(|&limit: &u64| limit < 1 << 60)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::Cli;

    #[test]
    fn the_lowest_limit_on_the_way_up_counts_in_either_version() {
        let mount = tempfile::tempdir().unwrap();
        for (file, text) in [
            ("slice/memory.max", "1000\n"),
            ("slice/unit/memory.max", "max\n"),
            ("slice/unit/inner/memory.max", "3000\n"),
            ("free/memory.max", "max\n"),
            ("memory/memory.limit_in_bytes", "9223372036854771712\n"),
            ("memory/box/memory.limit_in_bytes", "2000\n"),
        ] {
            let path = mount.path().join(file);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        let limit = |memberships| limit_of(memberships, mount.path());
        assert_eq!(limit("0::/slice/unit/inner\n"), Some(1000));
        assert_eq!(limit("0::/free\n"), None);
        assert_eq!(limit("4:memory:/box/unseen\n3:cpu:/slice\n0::/\n"), Some(2000));
        assert_eq!(limit("4:memory:/\n"), None);
    }

    #[test]
    fn only_defaults_that_do_not_fit_shrink() {
        let sizes = |mebibytes: u64, flags: &[&str]| {
            let command = fit_defaults(Cli::command(), Some(mebibytes * MIB));
            let matches = command.get_matches_from([&["knight", "serve"], flags].concat());
            let serve = matches.subcommand_matches("serve").unwrap();
            ["cache_size", "memory_limit"].map(|id| serve.get_one::<u64>(id).unwrap() / MIB)
        };
        assert_eq!(sizes(2048, &[]), [512, 1024]);
        assert_eq!(sizes(512, &[]), [128, 256]);
        assert_eq!(sizes(96, &[]), [8, 16]);
        assert_eq!(sizes(512, &["--cache-size", "300MiB"]), [300, 256]);
    }
}
