//! Which versions the registries offer.

use super::install::has_whole_wheels;
use super::{Need, Toolchain, catalog};
use crate::model::Version;
use crate::model::error::Result;
use crate::sys::files;
use itertools::Itertools;
use std::time::Duration;

const FRESH_FOR: Duration = Duration::from_secs(6 * 3600);

impl Toolchain {
    /// Every toolkit that can be installed, oldest first: the catalog, and what the registries add.
    pub fn available(&self, need: Need) -> Vec<Version> {
        let mut versions = self.on_pypi("nvidia-cuda-nvcc");
        versions.retain(has_whole_wheels);
        if need == Need::Ptxas {
            versions.extend(catalog::toolkits());
            versions.extend(self.on_pypi("nvidia-cuda-nvcc-cu11"));
            versions.extend(self.on_pypi("nvidia-cuda-nvcc-cu12"));
        } else {
            versions.extend(catalog::whole_toolkits());
            versions.extend(self.on_conda("cuda-nvcc-impl"));
        }
        exact_and_sorted(versions)
    }

    pub fn available_drivers(&self) -> Vec<Version> {
        exact_and_sorted([catalog::drivers(), self.on_conda("cuda-compat-impl")].concat())
    }

    pub(super) fn on_conda(&self, package: &str) -> Vec<Version> {
        self.listing(package, || Some(self.clients().conda.as_ref()?.versions(package)))
    }

    fn on_pypi(&self, package: &str) -> Vec<Version> {
        self.listing(package, || Some(self.clients().pip.as_ref()?.versions(package)))
    }

    /// A recent answer is reused, and an old one stands in when the registry cannot be reached.
    /// `ask` gives nothing where the machine has no client for it.
    fn listing(
        &self,
        package: &str,
        ask: impl FnOnce() -> Option<Result<Vec<Version>>>,
    ) -> Vec<Version> {
        let path = self.home.cache.join("listings").join(package);
        let is_fresh = files::age(&path).is_some_and(|age| age <= FRESH_FOR);
        if !self.offline && !is_fresh {
            match ask() {
                Some(Ok(versions)) => {
                    let _ = files::write(&path, versions.iter().join("\n"));
                    return versions;
                }
                Some(Err(_)) => (self.notify)(&format!(
                    "the registry did not list {package}, so its newest releases may be missing; \
                     without a network, add --offline"
                )),
                None => {}
            }
        }

        let text = std::fs::read_to_string(path).unwrap_or_default();
        text.lines().filter_map(|line| line.parse().ok()).collect()
    }
}

fn exact_and_sorted(versions: Vec<Version>) -> Vec<Version> {
    versions.into_iter().filter(Version::is_exact).sorted().dedup().collect()
}
