package dev.tenon.rest;

import dev.tenon.api.ErrorCode;
import dev.tenon.api.TenonException;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.ContainerResponseFilter;
import jakarta.ws.rs.container.DynamicFeature;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.FeatureContext;

/** Keeps the read token to the routes that are {@link ForReadToken}, and redacts their answers. */
final class ReadTokenRoutes implements DynamicFeature {
  @Override
  public void configure(ResourceInfo route, FeatureContext context) {
    boolean open = route.getResourceMethod().isAnnotationPresent(ForReadToken.class);
    context.register(
        (ContainerRequestFilter)
            request -> {
              if (!open && Access.isReader(request)) {
                throw new TenonException(
                    ErrorCode.FORBIDDEN,
                    "This token can only read states and counts; use the admin token.");
              }
            },
        ContainerRequestFilter.class);
    context.register(
        (ContainerResponseFilter)
            (request, response) -> {
              if (Access.isReader(request) && response.hasEntity()) {
                Object redacted = Redaction.of(response.getEntity());
                if (!redacted.equals(response.getEntity())) {
                  response.setEntity(redacted);
                }
              }
            },
        ContainerResponseFilter.class);
  }
}
