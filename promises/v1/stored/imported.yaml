# Written by `yarndoc import`; edit freely. `estimated` lists what an entry's
# source did not say.
# Only totals are known of 52 applications; their containers are estimated.
# Time 0 is 2025-01-01T00:00:05Z.
# Imported 52 applications.
# Played as it stands, it takes 22m06s; it really took 22m19s.
# Its p95 wait is 1m22s; the real one was 1m18s.
version: 1
hadoop: "3.4.1"
nodes:
  - {count: 6, memory: 16g, vcores: 16}
settings:
  yarn.resourcemanager.scheduler.class: org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler
  yarn.resourcemanager.scheduler.monitor.enable: false
  yarn.resourcemanager.scheduler.monitor.policies: org.apache.hadoop.yarn.server.resourcemanager.monitor.capacity.ProportionalCapacityPreemptionPolicy
  yarn.scheduler.capacity.root.adhoc.capacity: 20
  yarn.scheduler.capacity.root.adhoc.maximum-am-resource-percent: 0.2
  yarn.scheduler.capacity.root.adhoc.maximum-capacity: 40
  yarn.scheduler.capacity.root.adhoc.queues: ""
  yarn.scheduler.capacity.root.adhoc.user-limit-factor: 3
  yarn.scheduler.capacity.root.etl.capacity: 50
  yarn.scheduler.capacity.root.etl.maximum-am-resource-percent: 0.2
  yarn.scheduler.capacity.root.etl.maximum-capacity: 70
  yarn.scheduler.capacity.root.etl.queues: ""
  yarn.scheduler.capacity.root.etl.user-limit-factor: 3
  yarn.scheduler.capacity.root.ml.capacity: 30
  yarn.scheduler.capacity.root.ml.maximum-am-resource-percent: 0.2
  yarn.scheduler.capacity.root.ml.maximum-capacity: 50
  yarn.scheduler.capacity.root.ml.queues: ""
  yarn.scheduler.capacity.root.ml.user-limit-factor: 3
  yarn.scheduler.capacity.root.queues: "etl,adhoc,ml"
  yarn.scheduler.capacity.schedule-asynchronously.enable: false
  yarn.scheduler.maximum-allocation-mb: 8192
  yarn.scheduler.maximum-allocation-vcores: 4
  yarn.scheduler.minimum-allocation-mb: 1024
  yarn.scheduler.minimum-allocation-vcores: 1
workload:
  - {name: query-12, at: 0s, user: ann, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 6, memory: 1g, vcores: 1, duration: 1m}, estimated: [am, memory, containers, duration]}
  - {name: query-14, at: 5s, user: ann, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 3, memory: 1g, vcores: 1, duration: 45s}, estimated: [am, memory, containers, duration]}
  - {name: query-18, at: 16s, user: ann, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 27, memory: 1g, vcores: 1, duration: 17s}, estimated: [am, memory, containers, duration]}
  - {name: query-6, at: 22s, user: ann, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 4, memory: 1g, vcores: 1, duration: 57s}, estimated: [am, memory, containers, duration]}
  - {name: query-7, at: 27s, user: bo, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 18, memory: 2g, vcores: 1, duration: 34s}, estimated: [am, memory, containers, duration]}
  - {name: query-27, at: 46s, user: bo, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 6, memory: 2g, vcores: 1, duration: 50s}, estimated: [am, memory, containers, duration]}
  - {name: query-8, at: 51s, user: ann, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 7, memory: 1g, vcores: 1, duration: 29s}, estimated: [am, memory, containers, duration]}
  - {name: "hourly/load 0008", part-of: hourly, at: 1m2s, user: etl, queue: root.etl, app: {am: 1g, am-vcores: 1, child: {user: etl, queue: root.etl, after: 8s, am: 2g, am-vcores: 1, containers: 37, memory: 2g, vcores: 1, duration: 33s}}, estimated: [am, containers, duration, memory]}
  - {name: query-21, at: 1m42s, user: bo, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 15, memory: 2g, vcores: 1, duration: 17s}, estimated: [am, memory, containers, duration]}
  - {name: "hourly/load 0011", part-of: hourly, at: 2m24s, user: etl, queue: root.etl, app: {am: 1g, am-vcores: 1, child: {user: etl, queue: root.etl, after: 8s, am: 2g, am-vcores: 1, containers: 91, memory: 2g, vcores: 1, duration: 16s}}, estimated: [am, containers, duration, memory]}
  - {name: query-24, at: 2m50s, user: ann, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 5, memory: 1g, vcores: 1, duration: 27s}, estimated: [am, memory, containers, duration]}
  - {name: query-1, at: 3m14s, user: bo, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 5, memory: 2g, vcores: 1, duration: 59s}, estimated: [am, memory, containers, duration]}
  - {name: "hourly/load 0015", part-of: hourly, at: 4m30s, user: etl, queue: root.etl, app: {am: 1g, am-vcores: 1, child: {user: etl, queue: root.etl, after: 8s, am: 2g, am-vcores: 1, containers: 40, memory: 2g, vcores: 1, duration: 1m10s}}, estimated: [am, containers, duration, memory]}
  - {name: query-0, at: 6m, user: ann, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 6, memory: 1g, vcores: 1, duration: 1m3s}, estimated: [am, memory, containers, duration]}
  - {name: query-3, at: 6m4s, user: bo, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 29, memory: 2g, vcores: 1, duration: 23s}, estimated: [am, memory, containers, duration]}
  - {name: query-26, at: 6m32s, user: ann, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 6, memory: 1g, vcores: 1, duration: 22s}, estimated: [am, memory, containers, duration]}
  - {name: query-10, at: 6m47s, user: ann, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 4, memory: 1g, vcores: 1, duration: 21s}, estimated: [am, memory, containers, duration]}
  - {name: query-5, at: 6m48s, user: bo, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 3, memory: 2g, vcores: 1, duration: 52s}, estimated: [am, memory, containers, duration]}
  - {name: model-1, at: 7m, user: ml, queue: root.ml, app: {am: 3g, am-vcores: 1, containers: 12, memory: 4g, vcores: 1, duration: 1m19s}, estimated: [am, memory, containers, duration]}
  - {name: "hourly/load 0023", part-of: hourly, at: 7m4s, user: etl, queue: root.etl, app: {am: 1g, am-vcores: 1, child: {user: etl, queue: root.etl, after: 8s, am: 2g, am-vcores: 1, containers: 234, memory: 2g, vcores: 1, duration: 7s}}, estimated: [am, containers, duration, memory]}
  - {name: query-22, at: 7m14s, user: ann, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 29, memory: 1g, vcores: 1, duration: 23s}, estimated: [am, memory, containers, duration]}
  - {name: query-23, at: 7m23s, user: bo, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 5, memory: 2g, vcores: 1, duration: 1m15s}, estimated: [am, memory, containers, duration]}
  - {name: query-17, at: 7m27s, user: bo, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 2, memory: 2g, vcores: 1, duration: 1m2s}, estimated: [am, memory, containers, duration]}
  - {name: "hourly/load 0028", part-of: hourly, at: 8m14s, user: etl, queue: root.etl, app: {am: 1g, am-vcores: 1, child: {user: etl, queue: root.etl, after: 8s, am: 2g, am-vcores: 1, containers: 31, memory: 2g, vcores: 1, duration: 36s}}, estimated: [am, containers, duration, memory]}
  - {name: model-0, at: 8m29s, user: ml, queue: root.ml, app: {am: 3g, am-vcores: 1, containers: 7, memory: 4g, vcores: 1, duration: 2m8s}, estimated: [am, memory, containers, duration]}
  - {name: query-20, at: 9m2s, user: ann, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 9, memory: 1g, vcores: 1, duration: 1m8s}, estimated: [am, memory, containers, duration]}
  - {name: query-25, at: 9m10s, user: bo, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 37, memory: 2g, vcores: 1, duration: 19s}, estimated: [am, memory, containers, duration]}
  - {name: query-19, at: 9m34s, user: bo, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 3, memory: 2g, vcores: 1, duration: 1m15s}, estimated: [am, memory, containers, duration]}
  - {name: query-9, at: 10m30s, user: bo, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 4, memory: 2g, vcores: 1, duration: 32s}, estimated: [am, memory, containers, duration]}
  - {name: "hourly/load 0035", part-of: hourly, at: 10m38s, user: etl, queue: root.etl, app: {am: 1g, am-vcores: 1, child: {user: etl, queue: root.etl, after: 8s, am: 2g, am-vcores: 1, containers: 33, memory: 2g, vcores: 1, duration: 44s}}, estimated: [am, containers, duration, memory]}
  - {name: model-2, at: 11m42s, user: ml, queue: root.ml, app: {am: 3g, am-vcores: 1, containers: 12, memory: 4g, vcores: 1, duration: 1m2s}, estimated: [am, memory, containers, duration]}
  - {name: query-4, at: 11m45s, user: ann, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 13, memory: 1g, vcores: 1, duration: 35s}, estimated: [am, memory, containers, duration]}
  - {name: model-5, at: 11m48s, user: ml, queue: root.ml, app: {am: 3g, am-vcores: 1, containers: 11, memory: 4g, vcores: 1, duration: 2m30s}, estimated: [am, memory, containers, duration]}
  - {name: query-2, at: 11m50s, user: ann, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 8, memory: 1g, vcores: 1, duration: 24s}, estimated: [am, memory, containers, duration]}
  - {name: query-13, at: 12m16s, user: bo, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 4, memory: 2g, vcores: 1, duration: 22s}, estimated: [am, memory, containers, duration]}
  - {name: query-29, at: 12m20s, user: bo, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 22, memory: 2g, vcores: 1, duration: 14s}, estimated: [am, memory, containers, duration]}
  - {name: "hourly/load 0043", part-of: hourly, at: 13m9s, user: etl, queue: root.etl, app: {am: 1g, am-vcores: 1, child: {user: etl, queue: root.etl, after: 8s, am: 2g, am-vcores: 1, containers: 154, memory: 2g, vcores: 1, duration: 13s}}, estimated: [am, containers, duration, memory]}
  - {name: model-4, at: 13m14s, user: ml, queue: root.ml, app: {am: 3g, am-vcores: 1, containers: 9, memory: 4g, vcores: 1, duration: 2m51s}, estimated: [am, memory, containers, duration]}
  - {name: query-16, at: 13m35s, user: ann, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 16, memory: 1g, vcores: 1, duration: 26s}, estimated: [am, memory, containers, duration]}
  - {name: model-3, at: 14m4s, user: ml, queue: root.ml, app: {am: 3g, am-vcores: 1, containers: 7, memory: 4g, vcores: 1, duration: 2m46s}, estimated: [am, memory, containers, duration]}
  - {name: query-15, at: 14m16s, user: bo, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 5, memory: 2g, vcores: 1, duration: 1m6s}, estimated: [am, memory, containers, duration]}
  - {name: "hourly/load 0049", part-of: hourly, at: 14m24s, user: etl, queue: root.etl, app: {am: 1g, am-vcores: 1, child: {user: etl, queue: root.etl, after: 8s, am: 2g, am-vcores: 1, containers: 28, memory: 2g, vcores: 1, duration: 1m8s}}, estimated: [am, containers, duration, memory]}
  - {name: query-11, at: 14m42s, user: bo, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 6, memory: 2g, vcores: 1, duration: 1m24s}, estimated: [am, memory, containers, duration]}
  - {name: query-28, at: 14m45s, user: ann, queue: root.adhoc, app: {am: 2g, am-vcores: 1, containers: 6, memory: 1g, vcores: 1, duration: 53s}, estimated: [am, memory, containers, duration]}
