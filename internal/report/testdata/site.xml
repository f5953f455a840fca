<configuration>
<property><name>db.password</name><value>hunter2</value></property>
<property><name>队列.share</name><value>0.2</value></property>
</configuration>
