//! Decoding a map's image. PNG and binary PGM go row by row, so only the costs are ever held.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};
use std::path::Path;

use image::codecs::pnm::{PnmDecoder, PnmSubtype, SampleEncoding};
use image::{ImageDecoder, ImageError, ImageFormat, ImageReader, Limits};
use ndarray::Array2;

use super::pixels::{Layout, Legend};
use super::{blank_grid, zeroed};
use crate::FileError;

type Costs = Result<Array2<u8>, FileError>;

/// The image's costs, with its top row last.
pub(super) fn read(path: &Path, legend: &Legend) -> Costs {
    let io = |error| FileError::io(path, &error);
    let mut file = BufReader::with_capacity(1 << 16, File::open(path).map_err(io)?);
    let picture = Picture { path, legend };
    match image::guess_format(file.fill_buf().map_err(io)?) {
        Ok(ImageFormat::Png) => picture.png(file),
        Ok(ImageFormat::Pnm) => picture.pnm(file),
        Ok(format @ (ImageFormat::Bmp | ImageFormat::Jpeg | ImageFormat::Tiff)) => {
            picture.other(file, format)
        }
        _ => Err(FileError::new(path, "not a PGM, PNG, BMP, JPEG or TIFF image; save it as one")),
    }
}

struct Picture<'a> {
    path: &'a Path,
    legend: &'a Legend,
}

impl Picture<'_> {
    fn png(&self, mut file: BufReader<File>) -> Costs {
        let mut decoder = png::Decoder::new(&mut file);
        decoder.set_transformations(png::Transformations::EXPAND);
        let mut reader = decoder.read_info().map_err(|error| self.damaged(error))?;
        if reader.info().interlaced {
            file.rewind().map_err(|error| self.damaged(error))?;
            return self.other(file, ImageFormat::Png);
        }
        let (color, depth) = reader.output_color_type();
        let wide = (depth == png::BitDepth::Sixteen).then_some(u16::from_be_bytes as _);
        let layout = Layout { channels: color.samples(), wide };
        by_rows(self.blank(reader.info().size())?, |costs| {
            let row = reader.next_row().map_err(|error| self.damaged(error))?;
            let row = row.ok_or_else(|| self.damaged("it ends early"))?;
            self.legend.convert(layout, row.data(), costs);
            Ok(())
        })
        // The checksums come last.
        .and_then(|costs| reader.finish().map(|()| costs).map_err(|error| self.damaged(error)))
    }

    fn pnm(&self, mut file: BufReader<File>) -> Costs {
        let io = |error| FileError::io(self.path, &error);
        let decoder = PnmDecoder::new(&mut file).map_err(|error| self.damaged(error))?;
        let (subtype, white) = (decoder.subtype(), decoder.header().maximal_sample());
        let (size, pixel_bytes) = (decoder.dimensions(), decoder.total_bytes());
        let mut header = vec![0; file.stream_position().map_err(io)? as usize];
        file.rewind().and_then(|()| file.read_exact(&mut header)).map_err(io)?;
        // After a header with Windows line ends, the decoder would take the last LF for a pixel.
        if header.get(2..4) == Some(b"\r\n") && header.ends_with(b"\r") {
            file.consume(1);
            let left = file
                .get_ref()
                .metadata()
                .map_err(io)?
                .len()
                .saturating_sub(header.len() as u64 + 1);
            if subtype.sample_encoding() == SampleEncoding::Binary && left > pixel_bytes + 2 {
                return Err(self.damaged("it was copied as text, which changed its pixels"));
            }
        }
        if subtype != PnmSubtype::Graymap(SampleEncoding::Binary) || white != 255 {
            let samples: Box<dyn Read> = match subtype.sample_encoding() {
                SampleEncoding::Ascii => Box::new(Uncommented { text: file, in_comment: false }),
                SampleEncoding::Binary => Box::new(file),
            };
            let decoder = PnmDecoder::new(BufReader::new(header.chain(samples)));
            return self.whole(decoder.map_err(|error| self.damaged(error))?);
        }
        let grid = self.blank(size)?;
        let mut row = vec![0; grid.ncols()];
        by_rows(grid, |costs| {
            file.read_exact(&mut row).map_err(|_| self.damaged("it ends early"))?;
            self.legend.convert(Layout { channels: 1, wide: None }, &row, costs);
            Ok(())
        })
    }

    fn other(&self, file: BufReader<File>, format: ImageFormat) -> Costs {
        let mut reader = ImageReader::with_format(file, format);
        // The map's own limits are checked before any pixel is decoded.
        reader.limits(Limits::no_limits());
        self.whole(reader.into_decoder().map_err(|error| self.undecodable(error))?)
    }

    fn whole(&self, decoder: impl ImageDecoder) -> Costs {
        let grid = self.blank(decoder.dimensions())?;
        let color = decoder.color_type();
        if color.bytes_per_pixel() > 2 * color.channel_count() {
            return Err(self.unsupported());
        }
        let wide =
            (color.bytes_per_pixel() > color.channel_count()).then_some(u16::from_ne_bytes as _);
        let layout = Layout { channels: color.channel_count().into(), wide };
        let mut pixels = zeroed(self.path, decoder.total_bytes() as usize)?;
        decoder.read_image(&mut pixels).map_err(|error| self.undecodable(error))?;
        let mut rows = pixels.chunks_exact(grid.ncols() * layout.bytes());
        by_rows(grid, |costs| {
            let row = rows.next().ok_or_else(|| self.damaged("it ends early"))?;
            self.legend.convert(layout, row, costs);
            Ok(())
        })
    }

    fn blank(&self, (cols, rows): (u32, u32)) -> Costs {
        blank_grid(self.path, cols as usize, rows as usize)
    }

    fn undecodable(&self, error: ImageError) -> FileError {
        match error {
            ImageError::Unsupported(_) => self.unsupported(),
            other => self.damaged(other),
        }
    }

    fn unsupported(&self) -> FileError {
        let problem = "its kind of pixel or compression cannot be read; save it as a PNG";
        FileError::new(self.path, problem)
    }

    fn damaged(&self, cause: impl Display) -> FileError {
        let problem = format!("the image is truncated or damaged ({cause}); save or copy it again");
        FileError::new(self.path, problem)
    }
}

/// The samples of a plain-text PNM with its comments blanked: the decoder allows them only in the
/// header.
struct Uncommented<R> {
    text: R,
    in_comment: bool,
}

impl<R: Read> Read for Uncommented<R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let read = self.text.read(buffer)?;
        for byte in &mut buffer[..read] {
            self.in_comment = *byte == b'#' || (self.in_comment && !matches!(byte, b'\n' | b'\r'));
            if self.in_comment {
                *byte = b' ';
            }
        }
        Ok(read)
    }
}

/// Fills `grid` from the image's top row down.
fn by_rows(mut grid: Array2<u8>, fill: impl FnMut(&mut [u8]) -> Result<(), FileError>) -> Costs {
    let cols = grid.ncols();
    let cells = grid.as_slice_mut().expect("a new grid is contiguous");
    cells.rchunks_exact_mut(cols).try_for_each(fill)?;
    Ok(grid)
}
