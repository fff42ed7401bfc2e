# What the API and the workers have in common. Kustomize merges it into each Deployment.
apiVersion: apps/v1
kind: Deployment
metadata: { name: any }
spec:
  template:
    spec:
      enableServiceLinks: false
      securityContext:
        { runAsNonRoot: true, runAsUser: 1000, runAsGroup: 1000, seccompProfile: { type: RuntimeDefault } }
      volumes:
        # Only mirrors of repositories. All that must last is in Postgres.
        - { name: data, emptyDir: {} }
        - { name: config, configMap: { name: oxfleet } }
      containers:
        - name: oxfleet
          image: oxfleet
          envFrom: [{ secretRef: { name: oxfleet } }]
          env: [{ name: OXFLEET_URL, value: "http://api.oxfleet.svc:4141" }]
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: config, mountPath: /data/oxfleet.yaml, subPath: oxfleet.yaml, readOnly: true }
          securityContext: { allowPrivilegeEscalation: false, capabilities: { drop: [ALL] } }
          resources: { requests: { cpu: 100m, memory: 384Mi } }
          startupProbe: { httpGet: { path: /healthz, port: http }, periodSeconds: 2, failureThreshold: 300 }
          livenessProbe: { httpGet: { path: /healthz, port: http }, timeoutSeconds: 10, failureThreshold: 6 }
          readinessProbe: { httpGet: { path: /readyz, port: http }, timeoutSeconds: 5 }
