<library path="clearway_nav2">
  <class type="clearway_nav2::Planner" base_class_type="nav2_core::GlobalPlanner">
    <description>Plans short, smooth paths for the robot's true outline, and proves them clear.</description>
  </class>
  <class type="clearway_nav2::Smoother" base_class_type="nav2_core::Smoother">
    <description>Smooths any planner's path, mends it where it collides, and proves it clear.</description>
  </class>
</library>
