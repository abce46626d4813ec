{{- define "ibid.ingress" }}
{{- $root := first . }}
{{- $values := get $root.Values.ingress (last .) }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "ibid.metadata" . | nindent 2 }}
  annotations:
    {{- toYaml $values.annotations | nindent 4 }}
spec:
  {{- with $root.Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with $values.tlsSecret }}
  tls:
    - { secretName: {{ quote . }}, hosts: [{{ quote $values.host }}] }
  {{- end }}
  rules:
    - host: {{ quote $values.host }}
      http:
        paths:
{{- end }}

{{- if .Values.ingress.http.host }}
{{- if not .Values.ingress.trustedProxies }}
{{- fail "Set ingress.trustedProxies to the address ranges of the ingress controller's pods. Without them, all users share one rate limit, and the session cookie is not marked Secure." }}
{{- end }}
---
{{- include "ibid.ingress" (list . "http") }}
          - path: /
            pathType: Prefix
            backend:
              service: { name: {{ include "ibid.name" (list . "gateway") }}, port: { name: http } }
{{- end }}

{{- if .Values.ingress.grpc.host }}
{{- if not .Values.ingress.grpc.tlsSecret }}
{{- fail "Set ingress.grpc.tlsSecret: an ingress takes gRPC over TLS only." }}
{{- end }}
{{- $routes := dict "grpc.health.v1.Health" "orchestrator" "grpc.reflection.v1alpha.ServerReflection" "orchestrator" }}
{{- range $name, $part := .Files.Get "topology.yaml" | fromYaml }}
{{- with $part.public }}{{ $_ := set $routes . $name }}{{ end }}
{{- end }}
---
{{- include "ibid.ingress" (list . "grpc") }}
          {{- range $service, $name := $routes }}
          - path: /{{ $service }}/
            # ingress-nginx refuses a dot in a path of the type Prefix.
            pathType: ImplementationSpecific
            backend:
              service: { name: {{ include "ibid.name" (list $ $name) }}, port: { name: grpc } }
          {{- end }}
{{- end }}
