//! What Linux's `/proc` says about a running process.

use std::fs;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Process(pub u32);

impl Process {
    pub fn resident_mib(self) -> f64 {
        self.mebibytes("status", "VmRSS:")
    }

    pub fn peak_mib(self) -> f64 {
        self.mebibytes("status", "VmHWM:")
    }

    /// With its share of the pages that others have too.
    pub fn proportional_mib(self) -> f64 {
        self.mebibytes("smaps_rollup", "Pss:")
    }

    pub fn processor_seconds(self) -> f64 {
        self.times().take(2).sum()
    }

    /// With those of all its descendants, living or ended.
    pub fn processor_seconds_of_all(self) -> f64 {
        std::iter::once(self).chain(self.descendants()).flat_map(Self::times).sum()
    }

    /// Its user and system time, and those of its ended children. They follow the program's name, from the 12th field.
    fn times(self) -> impl Iterator<Item = f64> {
        let stat = fs::read_to_string(format!("/proc/{}/stat", self.0)).unwrap_or_default();
        let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace().skip(11).take(4);
        Vec::from_iter(fields.map(|hundredths| hundredths.parse::<f64>().unwrap() / 100.0)).into_iter()
    }

    pub fn descriptors(self) -> usize {
        fs::read_dir(format!("/proc/{}/fd", self.0)).map_or(0, Iterator::count)
    }

    /// Its program and arguments; empty once it has ended.
    pub fn command_line(self) -> String {
        fs::read_to_string(format!("/proc/{}/cmdline", self.0)).unwrap_or_default().replace('\0', " ")
    }

    /// Its children, theirs, and so on.
    pub fn descendants(self) -> Vec<Self> {
        let threads = fs::read_dir(format!("/proc/{}/task", self.0)).into_iter().flatten().flatten();
        let lists: String =
            threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
        let children = lists.split_whitespace().map(|id| Self(id.parse().unwrap()));
        children.flat_map(|child| std::iter::once(child).chain(child.descendants())).collect()
    }

    /// It may just have ended by itself.
    #[cfg(unix)]
    pub fn kill(self) {
        use rustix::process::{Pid, Signal, kill_process};
        kill_process(Pid::from_raw(self.0.cast_signed()).unwrap(), Signal::KILL).ok();
    }

    #[cfg(windows)]
    pub fn kill(self) {
        use windows_sys::Win32::System::Threading::{OpenProcess, PROCESS_TERMINATE, TerminateProcess};
        // SAFETY: these calls take no pointer, and fail harmlessly on a null handle.
        unsafe { TerminateProcess(OpenProcess(PROCESS_TERMINATE, 0, self.0), 1) };
    }

    /// A signal takes a moment, and only a parent can wait for its effect.
    pub fn wait_for_the_end(self) {
        let start = Instant::now();
        while !self.command_line().is_empty() {
            assert!(start.elapsed() < super::PATIENCE, "{} still runs", self.command_line());
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    fn mebibytes(self, file: &str, field: &str) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/{file}", self.0)).expect("the process runs, on Linux");
        let line = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
        line.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
    }
}
