package dev.tenon.rest;

import dev.tenon.api.Checks;
import jakarta.ws.rs.QueryParam;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.container.DynamicFeature;
import jakarta.ws.rs.container.ResourceInfo;
import jakarta.ws.rs.core.FeatureContext;
import java.lang.reflect.Parameter;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Refuses a query parameter that the route does not have, or a value that is not of its type.
 * Jersey would ignore the one, and read some of the other as absent.
 */
final class Queries implements DynamicFeature {
  @Override
  public void configure(ResourceInfo route, FeatureContext context) {
    Map<String, Class<?>> known = new TreeMap<>();
    for (Parameter parameter : route.getResourceMethod().getParameters()) {
      QueryParam name = parameter.getAnnotation(QueryParam.class);
      if (name != null) {
        known.put(name.value(), parameter.getType());
      }
    }
    if (route.getResourceClass() != DashboardResource.class) {
      context.register(
          (ContainerRequestFilter)
              request -> check(request.getUriInfo().getQueryParameters(), known),
          ContainerRequestFilter.class);
    }
  }

  private static void check(Map<String, List<String>> given, Map<String, Class<?>> known) {
    Checks checks = new Checks();
    given.forEach(
        (name, values) -> {
          Class<?> type = known.get(name);
          checks.need(
              name,
              type != null,
              String.format(
                  "'%.80s' is not a parameter of this route, which has %s.", name, known.keySet()));
          checks.need(
              name,
              values.size() == 1 && (type == null || fits(values.get(0), type)),
              String.format(
                  "'%.80s' needs one value%s.",
                  name,
                  type != null && type.isEnum()
                      ? ", of " + Arrays.toString(type.getEnumConstants())
                      : type == boolean.class
                          ? ", true or false"
                          : type == String.class ? "" : ", a whole number"));
        });
    checks.end();
  }

  private static boolean fits(String value, Class<?> type) {
    if (type.isEnum()) {
      return Stream.of(type.getEnumConstants())
          .anyMatch(choice -> choice.toString().equalsIgnoreCase(value));
    }
    return type == String.class
        || value.matches(
            type == boolean.class
                ? "true|false"
                : type == long.class || type == Long.class
                    ? "-?[0-9]{1,18}|-?[1-8][0-9]{18}"
                    : "-?[0-9]{1,9}");
  }
}
