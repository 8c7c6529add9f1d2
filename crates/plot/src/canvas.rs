//! A map with axes in metres, to draw on.

use clearway_map::{Frame, GridPoint, Map, Point, Pose, Vector};
use ndarray::ArrayView2;

use crate::axes::{Axis, Key, framed};
use crate::color::Color;
use crate::picture::{PNG_SCALE, Panel};
use crate::raster::{self, Raster, Rgba};
use crate::svg::{Pen, dot, put};
use crate::view::View;

/// A map to draw on, in world coordinates. Later marks cover earlier ones.
pub struct Canvas {
    frame: Frame,
    view: View,
    scale: f64,
    title: String,
    svg: String,
    legend: Vec<Key>,
}

impl Canvas {
    /// The part of `map` in `view`, at most `pixels` wide and four fifths of that high.
    pub fn new(map: &Map, view: View, pixels: f64) -> Self {
        let (frame, view) = (*map.frame(), view.not_too_thin());
        let scale = (pixels / view.size().x).min(0.8 * pixels / view.size().y);
        let [r, g, b, _] = raster::UNKNOWN;
        let svg =
            format!(r#"<rect width="100%" height="100%" fill="rgb({r},{g},{b})" opacity="0.5"/>"#);
        let mut canvas = Self { frame, view, scale, title: String::new(), svg, legend: Vec::new() };
        canvas.image(&frame, &canvas.raster(&frame, 1.0).with_costs(map), raster::map_color);
        canvas
    }

    /// Sets the line above it.
    pub fn title(&mut self, title: &str) {
        title.clone_into(&mut self.title);
    }

    /// Pixels to a metre.
    pub fn scale(&self) -> f64 {
        self.scale
    }

    /// Where a world point is drawn: pixels right of and below the plotting area's top left corner.
    pub fn to_pixels(&self, world: Point) -> Point {
        Point::new(world.x - self.view.low.x, self.view.high.y - world.y) * self.scale
    }

    /// Adds SVG elements placed by [`to_pixels`](Self::to_pixels), such as an animation's.
    /// Any text of a user's in them must pass through [`escape`](crate::escape).
    pub fn raw_svg(&mut self, elements: &str) {
        self.svg += elements;
    }

    /// Tints the zones of a keepout mask.
    pub fn zones(&mut self, mask: &Map) {
        let blocks = self.raster(mask.frame(), 1.0).with_costs(mask);
        self.image(mask.frame(), &blocks, raster::zone_color);
        self.key("keepout", raster::swatch(raster::ZONE));
    }

    /// Tints the cells under `points`, however many they are. An empty `label` adds no legend.
    pub fn cells(&mut self, points: impl ExactSizeIterator<Item = Point>, label: &str) {
        let frame = self.frame;
        // A sparse set, such as one node a tile, needs larger marks to be seen.
        let least_pixels = if points.len() < 3000 { 4.0 } else { 1.0 };
        let blocks = self.raster(&frame, least_pixels).with_marks(&frame, points);
        self.image(&frame, &blocks, raster::mark_color);
        self.key(label, raster::swatch(raster::EXPANDED));
    }

    /// Tints the floor that a robot can reach: `cells` are indexed as the map's costs.
    pub fn reachable(&mut self, cells: ArrayView2<'_, bool>) {
        let frame = self.frame;
        let blocks = self.raster(&frame, 1.0).with_ranks(cells, |&is_reached| is_reached.into());
        self.image(&frame, &blocks, raster::reachable_color);
        self.key("reachable by the robot's origin", raster::swatch(raster::REACHABLE));
    }

    /// Draws a line through `points`.
    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, pen: Pen) {
        let points = self.point_list(points);
        put!(self.svg, r#"<polyline points="{points}" {pen}/>"#);
    }

    /// Draws a closed outline.
    pub fn polygon(&mut self, corners: impl IntoIterator<Item = Point>, pen: Pen) {
        let points = self.point_list(corners);
        put!(self.svg, r#"<polygon points="{points}" {pen}/>"#);
    }

    /// Draws an outline, given in a body's own frame, with the body at `pose`.
    pub fn outline(&mut self, pose: Pose, corners: &[Point], pen: Pen) {
        let (sin, cos) = pose.yaw.sin_cos();
        let turned = |c: &Point| Vector::new(cos * c.x - sin * c.y, sin * c.x + cos * c.y);
        self.polygon(corners.iter().map(|corner| pose.position() + turned(corner)), pen);
    }

    /// Draws a circle of `radius` metres.
    pub fn circle(&mut self, centre: Point, radius: f64, pen: Pen) {
        let (at, radius) = (self.to_pixels(centre), radius * self.scale);
        put!(self.svg, r#"<circle cx="{:.2}" cy="{:.2}" r="{radius:.2}" {pen}/>"#, at.x, at.y);
    }

    /// Marks a place with a dot, and its heading, if it has one, with an arrowhead.
    pub fn marker(&mut self, place: Point, yaw: Option<f64>, color: Color) {
        let at = self.to_pixels(place);
        if let Some(yaw) = yaw {
            let placed =
                format!("translate({:.2} {:.2}) rotate({:.1})", at.x, at.y, -yaw.to_degrees());
            put!(self.svg, r#"<path d="M15 0L6 5V-5Z" fill="{color}" transform="{placed}"/>"#);
        }
        self.svg += &dot(at.x, at.y, 5.5, color);
    }

    /// Explains a line in the legend.
    pub fn legend_line(&mut self, label: &str, pen: Pen) {
        self.key(label, format!(r#"<path d="M-10 0H10" {pen}/>"#));
    }

    /// Explains a circle or an outline in the legend.
    pub fn legend_ring(&mut self, label: &str, pen: Pen) {
        self.key(label, format!(r#"<circle r="6" {pen}/>"#));
    }

    /// Explains a marker in the legend.
    pub fn legend_marker(&mut self, label: &str, color: Color) {
        self.key(label, dot(0.0, 0.0, 5.5, color));
    }

    /// Explains the map's own colours in the legend.
    pub fn legend_map(&mut self) {
        self.key("obstacle", raster::swatch(raster::OBSTACLE));
        self.key("unknown", raster::swatch(raster::UNKNOWN));
    }

    /// Adds the axes and the legend.
    pub fn finish(self) -> Panel {
        let (View { low, high }, size) = (self.view, self.view.size() * self.scale);
        let x = Axis::linear("x (m)", low.x, high.x, size.x);
        let y = Axis::linear("y (m)", low.y, high.y, size.y);
        framed(&self.title, &self.svg, &x, &y, &self.legend)
    }

    fn key(&mut self, label: &str, sample: String) {
        if !label.is_empty() {
            self.legend.push(Key { sample, label: label.to_owned() });
        }
    }

    /// Blocks at least `least_pixels` of a PNG wide.
    fn raster(&self, frame: &Frame, least_pixels: f64) -> Raster {
        let block = least_pixels / (frame.resolution() * self.scale * PNG_SCALE);
        Raster::new(self.view.window(frame), (block.ceil() as usize).clamp(1, Frame::MAX_SIDE))
    }

    fn image(&mut self, frame: &Frame, blocks: &Raster, color_of_cost: fn(u8) -> Rgba) {
        let Some(url) = blocks.data_url(color_of_cost) else { return };
        let first =
            GridPoint::new(blocks.window.cols.start as f64, blocks.window.rows.start as f64);
        let at = self.to_pixels(frame.to_world(first));
        let side = blocks.block as f64 * frame.resolution() * self.scale;
        let along = frame.direction_to_world(Vector::x()) * side;
        let (cos, sin) = (along.x, along.y);
        put!(
            self.svg,
            r#"<image width="{}" height="{}" transform="matrix({cos} {} {} {} {:.3} {:.3})" image-rendering="optimizeSpeed" style="image-rendering:pixelated" href="{url}"/>"#,
            blocks.cols,
            blocks.rows,
            -sin,
            -sin,
            -cos,
            at.x,
            at.y
        );
    }

    /// Without the points too close to the one before to be seen.
    fn point_list(&self, points: impl IntoIterator<Item = Point>) -> String {
        let mut pixels: Vec<Point> =
            points.into_iter().map(|point| self.to_pixels(point)).collect();
        pixels.dedup_by(|next, kept| (*next - *kept).norm() < 0.3);
        let mut list = String::new();
        for at in pixels {
            put!(list, "{:.2},{:.2} ", at.x, at.y);
        }
        list
    }
}
