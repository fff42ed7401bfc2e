apiVersion: apps/v1
kind: Deployment
metadata: { name: api, namespace: oxfleet }
spec:
  selector: { matchLabels: { app.kubernetes.io/component: api } }
  template:
    metadata: { labels: { app.kubernetes.io/name: oxfleet, app.kubernetes.io/component: api } }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: oxfleet
          args: [api, --listen, 0.0.0.0, --port, "4141"]
          ports: [{ name: http, containerPort: 4141 }]
---
apiVersion: v1
kind: Service
metadata: { name: api, namespace: oxfleet }
spec:
  selector: { app.kubernetes.io/component: api }
  ports: [{ name: http, port: 4141, targetPort: http }]
