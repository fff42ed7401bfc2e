apiVersion: apps/v1
kind: Deployment
metadata: { name: admission, namespace: oxfleet }
spec:
  selector: { matchLabels: { app.kubernetes.io/component: admission } }
  template:
    metadata: { labels: { app.kubernetes.io/name: oxfleet, app.kubernetes.io/component: admission } }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: oxfleet
          args: [worker, admission, --listen, 0.0.0.0, --health-port, "4142"]
          ports: [{ name: http, containerPort: 4142 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: provisioning, namespace: oxfleet }
spec:
  selector: { matchLabels: { app.kubernetes.io/component: provisioning } }
  template:
    metadata: { labels: { app.kubernetes.io/name: oxfleet, app.kubernetes.io/component: provisioning } }
    spec:
      serviceAccountName: provisioning
      containers:
        - name: oxfleet
          args: [worker, provisioning, --listen, 0.0.0.0, --health-port, "4142"]
          ports: [{ name: http, containerPort: 4142 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: monitoring, namespace: oxfleet }
spec:
  selector: { matchLabels: { app.kubernetes.io/component: monitoring } }
  template:
    metadata: { labels: { app.kubernetes.io/name: oxfleet, app.kubernetes.io/component: monitoring } }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: oxfleet
          args: [worker, monitoring, --listen, 0.0.0.0, --health-port, "4142"]
          ports: [{ name: http, containerPort: 4142 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: forge, namespace: oxfleet }
spec:
  selector: { matchLabels: { app.kubernetes.io/component: forge } }
  template:
    metadata: { labels: { app.kubernetes.io/name: oxfleet, app.kubernetes.io/component: forge } }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: oxfleet
          args: [worker, forge, --listen, 0.0.0.0, --health-port, "4142"]
          ports: [{ name: http, containerPort: 4142 }]
