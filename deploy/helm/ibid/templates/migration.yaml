{{- $it := list . "migrate" }}
# It runs before any pod is replaced, so a migration that fails leaves the old release serving.
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "ibid.metadata" $it | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 3
  template:
    metadata:
      labels:
        {{- include "ibid.selector" $it | nindent 8 }}
    spec:
      {{- include "ibid.pod" (list . .Values.defaults) | nindent 6 }}
      restartPolicy: Never
      containers:
        - {{- include "ibid.container" . | nindent 10 }}
          args: [migrate]
          env:
            {{- include "ibid.env" (list . (list "IBID_DATABASE_URL")) | nindent 12 }}
          resources:
            {{- toYaml .Values.migration.resources | nindent 12 }}
          volumeMounts:
            - { name: scratch, mountPath: /tmp }
      volumes:
        - name: scratch
          emptyDir: { sizeLimit: {{ .Values.defaults.scratch }} }
{{- if .Values.networkPolicy.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "ibid.metadata" $it | nindent 2 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-weight: "-1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  podSelector:
    matchLabels:
      {{- include "ibid.selector" $it | nindent 6 }}
  policyTypes: [Ingress, Egress]
  egress:
    {{- concat .Values.networkPolicy.egress.dns .Values.networkPolicy.egress.database | toYaml | nindent 4 }}
{{- end }}
