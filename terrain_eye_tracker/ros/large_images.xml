<?xml version="1.0" encoding="UTF-8"?>
<!--
Fast DDS's default shared-memory segment is 512 kB, less than one image, so most frames are lost.
This adds a larger one. Network transports and the range of discovery stay as ROS sets them.
-->
<dds xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>large_images</transport_id>
        <type>SHM</type>
        <segment_size>33554432</segment_size>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="large_images" is_default_profile="true">
      <rtps>
        <userTransports>
          <transport_id>large_images</transport_id>
        </userTransports>
        <!-- A new participant often misses the first reply, and would wait 3 s for the next. -->
        <builtin>
          <discovery_config>
            <leaseAnnouncement>
              <sec>0</sec>
              <nanosec>500000000</nanosec>
            </leaseAnnouncement>
          </discovery_config>
        </builtin>
      </rtps>
    </participant>
  </profiles>
</dds>
