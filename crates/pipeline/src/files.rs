//! Reading queries and paths, and writing results. Maps are read by [`Map::open`](crate::Map::open).

mod output;
mod path;
mod queries;
mod table;
mod yaw;

pub use output::{check_writable, csv_text, is_stream, write_atomically};
pub use path::{path_csv, read_path, with_headings, with_headings_to_drive};
pub use queries::{Benchmark, Queries, QueryRow, queries_csv};
pub use yaw::parse_yaw;
