<workflow-app>
