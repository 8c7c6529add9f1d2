//! What the controllers and the velocity smoother say of the drive.

use super::import::Import;
use super::motion::{ACCELERATION, Motion, SPEED, TURN_ACCELERATION, TURN_RATE};
use super::node::{Node, Parameter};

/// What a controller's parameter means.
#[derive(Clone, Copy)]
enum Role {
    /// Its size bounds the limit of this name.
    Limit(&'static str),
    /// As `Limit(SPEED)`, where a negative value means none.
    OptionalSpeed,
    /// The lowest velocity forwards, negative to reverse.
    LowestVelocity,
    ReverseSpeed,
    ReverseSwitch,
    SidewaysSpeed,
    /// The top speed sideways, which is all that makes this controller omnidirectional.
    OmniSpeed,
    TurningRadius,
}

struct Controller {
    /// A part of its plugin's type, in lower case.
    kind: &'static str,
    keys: &'static [(&'static str, Role)],
    /// The parameter that decides reversing, and its value where it is not written.
    reversing_default: (&'static str, &'static str),
}

const MPPI: &str = "mppi";
const PURE_PURSUIT: &str = "purepursuit";

const CONTROLLERS: [Controller; 5] = [
    Controller {
        kind: MPPI,
        keys: &[
            ("vx_max", Role::Limit(SPEED)),
            ("vx_min", Role::LowestVelocity),
            ("vy_max", Role::SidewaysSpeed),
            ("wz_max", Role::Limit(TURN_RATE)),
            ("ax_max", Role::Limit(ACCELERATION)),
            ("ax_min", Role::Limit(ACCELERATION)),
            ("az_max", Role::Limit(TURN_ACCELERATION)),
        ],
        reversing_default: ("vx_min", "-0.35"),
    },
    Controller {
        kind: "dwb",
        keys: &[
            ("max_vel_x", Role::Limit(SPEED)),
            ("max_speed_xy", Role::OptionalSpeed),
            ("min_vel_x", Role::LowestVelocity),
            ("max_vel_y", Role::OmniSpeed),
            ("max_vel_theta", Role::Limit(TURN_RATE)),
            ("acc_lim_x", Role::Limit(ACCELERATION)),
            ("decel_lim_x", Role::Limit(ACCELERATION)),
            ("acc_lim_theta", Role::Limit(TURN_ACCELERATION)),
            ("decel_lim_theta", Role::Limit(TURN_ACCELERATION)),
        ],
        reversing_default: ("min_vel_x", "0"),
    },
    Controller {
        kind: PURE_PURSUIT,
        keys: &[
            ("desired_linear_vel", Role::Limit(SPEED)),
            ("max_linear_vel", Role::Limit(SPEED)),
            ("allow_reversing", Role::ReverseSwitch),
            ("min_linear_vel", Role::LowestVelocity),
            ("max_angular_vel", Role::Limit(TURN_RATE)),
            ("rotate_to_heading_angular_vel", Role::Limit(TURN_RATE)),
            ("max_linear_accel", Role::Limit(ACCELERATION)),
            ("max_linear_decel", Role::Limit(ACCELERATION)),
            ("max_angular_accel", Role::Limit(TURN_ACCELERATION)),
        ],
        reversing_default: ("allow_reversing", "false"),
    },
    Controller {
        kind: "graceful",
        keys: &[
            ("v_linear_max", Role::Limit(SPEED)),
            ("allow_backward", Role::ReverseSwitch),
            ("v_angular_max", Role::Limit(TURN_RATE)),
        ],
        reversing_default: ("allow_backward", "false"),
    },
    Controller {
        kind: "teblocalplanner",
        keys: &[
            ("max_vel_x", Role::Limit(SPEED)),
            ("max_vel_x_backwards", Role::ReverseSpeed),
            ("max_vel_y", Role::OmniSpeed),
            ("max_vel_theta", Role::Limit(TURN_RATE)),
            ("acc_lim_x", Role::Limit(ACCELERATION)),
            ("acc_lim_theta", Role::Limit(TURN_ACCELERATION)),
            ("min_turning_radius", Role::TurningRadius),
        ],
        reversing_default: ("max_vel_x_backwards", "0.2"),
    },
];

pub(super) fn read(
    motion: &mut Motion,
    import: &mut Import,
    server: &mut Node,
) -> Result<(), String> {
    let plugins = server.take_plugins("controller_plugins", "FollowPath")?;
    let Plugin { name, kind } = Plugin::behind_any_shim(server, &plugins[0]);
    let known = CONTROLLERS.iter().find(|controller| kind.contains(controller.kind));
    read_model(motion, server, &name, &kind);
    // Other people's controllers tend to borrow the names of Nav2's.
    for controller in known.map_or(&CONTROLLERS[..], std::slice::from_ref) {
        for &(key, role) in controller.keys {
            let (reversing_key, default) = controller.reversing_default;
            let default = (known.is_some() && key == reversing_key)
                .then(|| Parameter::default_of(&format!("{name}.{key}"), default));
            // Such a controller may well ignore a speed sideways.
            let is_doubtful =
                matches!(role, Role::OmniSpeed) && known.is_none() && !kind.is_empty();
            if let Some(source) = server.take_from(&name, key).or(default).filter(|_| !is_doubtful)
            {
                role.apply(motion, source);
            }
        }
    }
    if known.is_none() && !kind.is_empty() {
        import.report.notices.push(format!(
            "{name} is a controller that clearway does not know; check the drive and the limits"
        ));
    }
    let turning = server.take_from(&name, "use_rotate_to_heading");
    if kind.contains(PURE_PURSUIT) && turning.and_then(|turning| turning.switch()) == Some(false) {
        import.report.notices.push(format!(
            "{name}.use_rotate_to_heading is false, so it will not make a path's turns on the spot"
        ));
    }
    // A robot is a car if any of its controllers says so.
    for other in &plugins[1..] {
        let Plugin { name, kind } = Plugin::behind_any_shim(server, other);
        let mut others = Motion::default();
        read_model(&mut others, server, &name, &kind);
        motion.adopt_car(others);
    }
    Ok(())
}

struct Plugin {
    /// What its parameters are named under.
    name: String,
    kind: String,
}

impl Plugin {
    /// A rotation shim hands over to a primary controller, whose parameters lie beside the shim's
    /// or, in later releases, under `primary_controller`.
    fn behind_any_shim(server: &Node, name: &str) -> Self {
        let inner = format!("{name}.primary_controller");
        match (server.type_of(&inner), server.get(&inner)) {
            (kind, _) if !kind.is_empty() => Self { name: inner, kind },
            (_, Some(kind)) => Self { name: name.to_owned(), kind: kind.to_lowercase() },
            _ => Self { name: name.to_owned(), kind: server.type_of(name) },
        }
    }
}

/// MPPI's `motion_model` is the model's name or, in later releases, the name of its plugin.
fn read_model(motion: &mut Motion, server: &mut Node, name: &str, kind: &str) {
    let is_other = |other: &Controller| other.kind != MPPI && kind.contains(other.kind);
    if !CONTROLLERS.iter().any(is_other)
        && let Some(source) = server.take_from(name, "motion_model")
    {
        let plugin = server.type_of(&format!("{name}.{}", source.text));
        let model = if plugin.is_empty() { source.text.clone() } else { plugin };
        motion.model(source, &model);
    }
}

impl Role {
    fn apply(self, motion: &mut Motion, source: Parameter) {
        let number = source.number();
        match self {
            Self::Limit(name) => motion.limit(name, source, number.map(f64::abs)),
            Self::OptionalSpeed => motion.limit(SPEED, source, number),
            Self::LowestVelocity => motion.reverse_speed(source, number.map(|velocity| -velocity)),
            Self::ReverseSpeed => motion.reverse_speed(source, number),
            Self::ReverseSwitch => motion.reverse_switch(source),
            Self::SidewaysSpeed => motion.sideways_speed(source, number),
            Self::OmniSpeed => {
                if number.is_some() {
                    motion.model(source.clone(), "omni");
                }
                motion.sideways_speed(source, number);
            }
            Self::TurningRadius => motion.turning_radius(source),
        }
    }
}

/// The velocity smoother clamps whatever the controller commands. Each of its lists starts with x
/// and y, and ends with the yaw.
pub(super) fn read_smoother(motion: &mut Motion, smoother: &mut Node) {
    let lists = [
        ("max_velocity", Role::Limit(SPEED), TURN_RATE),
        ("min_velocity", Role::LowestVelocity, TURN_RATE),
        ("max_accel", Role::Limit(ACCELERATION), TURN_ACCELERATION),
        ("max_decel", Role::Limit(ACCELERATION), TURN_ACCELERATION),
    ];
    for (key, forwards, turning) in lists {
        let Some(list) = smoother.take(key) else { continue };
        let [x, y, yaw] = match list.items().as_deref() {
            Some([x, y, .., yaw]) => [x, y, yaw].map(String::clone),
            _ => [&list.text; 3].map(String::clone),
        };
        let part =
            |axis, text| Parameter { key: format!("velocity_smoother's {key} in {axis}"), text };
        forwards.apply(motion, part("x", x));
        Role::Limit(turning).apply(motion, part("yaw", yaw));
        if key == "max_velocity" {
            Role::SidewaysSpeed.apply(motion, part("y", y));
        }
    }
}
