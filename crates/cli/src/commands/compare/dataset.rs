//! Pairing maps with their queries.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clearway::FileError;
use clearway::files::Queries;
use clearway_map::text::has_extension;
use walkdir::{DirEntry, WalkDir};

/// A map and its files of queries.
pub struct Entry {
    /// The map's path within the dataset.
    pub name: String,
    pub map: PathBuf,
    pub queries: Vec<PathBuf>,
}

/// `dataset` is a map, a scenario or a folder.
pub fn find(dataset: &Path, queries: Option<&Path>) -> Result<Vec<Entry>> {
    dataset.metadata().map_err(|error| FileError::io(dataset, &error))?;
    let folder = if dataset.is_dir() { dataset } else { dataset.parent().unwrap_or(Path::new("")) };
    let mut pairs: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    if dataset.is_dir() {
        let files = files_under(dataset)?;
        let maps: Vec<_> =
            files.iter().filter(|file| has_extension(file, &["map", "yaml", "yml"])).collect();
        let scenarios =
            files.iter().filter(|file| has_extension(file, &["scen"]) && queries.is_none());
        for scenario in scenarios {
            pairs.entry(map_of(scenario, &maps)?).or_default().push(scenario.clone());
        }
        for map in maps {
            if let Some(found) = queries.map(Path::to_owned).or_else(|| queries_beside(map)) {
                pairs.entry(map.clone()).or_insert(vec![found]);
            }
        }
    } else if has_extension(dataset, &["scen"]) {
        ensure!(queries.is_none(), "{}: name the map first, then its queries", dataset.display());
        pairs.insert(map_of(dataset, &[])?, vec![dataset.to_owned()]);
    } else if let Some(found) = queries.map(Path::to_owned).or_else(|| queries_beside(dataset)) {
        pairs.insert(dataset.to_owned(), vec![found]);
    }
    ensure!(
        !pairs.is_empty(),
        "{}: no queries were found; put NAME.queries.csv or a .scen file beside a map (`clearway queries` makes some)",
        dataset.display()
    );
    let entry = |(map, queries): (PathBuf, _)| {
        let name = map.strip_prefix(folder).ok().or(map.file_name().map(Path::new)).unwrap_or(&map);
        Entry { name: name.to_string_lossy().into_owned(), map, queries }
    };
    Ok(pairs.into_iter().map(entry).collect())
}

fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let visible = |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let entries = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(visible);
    let entries: Vec<DirEntry> = entries.collect::<Result<_, _>>()?;
    Ok(entries
        .into_iter()
        .filter(|entry| entry.file_type().is_file())
        .map(DirEntry::into_path)
        .collect())
}

fn queries_beside(map: &Path) -> Option<PathBuf> {
    let scenarios = [map.with_added_extension("scen"), map.with_extension("scen")];
    let scenarios = scenarios.into_iter().filter(|_| has_extension(map, &["map"]));
    let tables = [map.with_extension("queries.csv"), map.with_file_name("queries.csv")];
    scenarios.chain(tables).find(|path| path.is_file())
}

/// The path in a scenario is from its author's machine, so mostly only its last part can be trusted.
fn map_of(scenario: &Path, maps: &[&PathBuf]) -> Result<PathBuf> {
    let Some(benchmark) =
        Queries::open(scenario)?.next().transpose()?.and_then(|row| row.benchmark)
    else {
        bail!("{}: it has no queries; add a row, or remove the file", scenario.display());
    };
    let written = PathBuf::from(benchmark.map.replace('\\', "/"));
    let own = scenario.with_extension("").with_extension("map");
    let names = [own.file_name(), written.file_name()].map(Option::unwrap_or_default);
    if let Some(beside) =
        names.iter().map(|name| scenario.with_file_name(name)).find(|path| path.is_file())
    {
        return Ok(beside);
    }
    let mut named: Vec<&PathBuf> = maps
        .iter()
        .copied()
        .filter(|map| map.file_name().is_some_and(|name| names.contains(&name)))
        .collect();
    // Sets such as bg512 and bgmaps share names: the folder tells them apart.
    let folder_of = |path: &Path| path.parent().and_then(Path::file_name).map(ToOwned::to_owned);
    if named.len() > 1 {
        let set = |name: Option<std::ffi::OsString>| {
            Some(
                name?
                    .to_string_lossy()
                    .trim_end_matches("-map")
                    .trim_end_matches("-scen")
                    .to_owned(),
            )
        };
        let sets = [set(folder_of(scenario)), set(folder_of(&written))];
        named.retain(|map| sets.contains(&set(folder_of(map))));
    }
    if let [map] = named[..] {
        return Ok(map.clone());
    }
    let absolute = std::path::absolute(scenario)?;
    let as_written =
        absolute.ancestors().map(|folder| folder.join(&written)).find(|path| path.is_file());
    as_written.ok_or_else(|| {
        let problem = format!(
            "its map, {}, is missing or is one of several; put it beside this file",
            benchmark.map
        );
        FileError::new(scenario, problem).into()
    })
}
