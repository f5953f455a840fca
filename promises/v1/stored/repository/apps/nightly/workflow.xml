<?xml version="1.0"?>
<workflow-app xmlns="uri:oozie:workflow:0.5" name="nightly">
  <start to="load"/>
  <action name="load">
    <sqoop xmlns="uri:oozie:sqoop-action:0.4">
      <job-tracker>${jobTracker}</job-tracker>
      <name-node>${nameNode}</name-node>
      <configuration>
        <property>
          <name>mapreduce.job.queuename</name>
          <value>${queue}</value>
        </property>
      </configuration>
      <command>import --connect jdbc:mysql://db.example.com/shop --table orders -m 2</command>
    </sqoop>
    <ok to="end"/>
    <error to="fail"/>
  </action>
  <kill name="fail">
    <message>failed</message>
  </kill>
  <end name="end"/>
</workflow-app>
